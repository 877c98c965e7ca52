"""Files that list instances: COCO, YouTube-VIS, SA-V and MMTracking JSON, and MOTS text."""
