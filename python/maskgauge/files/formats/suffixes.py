"""How the names of mask files end."""

PICTURES = (
    ".png",
    ".apng",
    ".jpg",
    ".jpeg",
    ".gif",
    ".bmp",
    ".tif",
    ".tiff",
    ".webp",
    ".pgm",
    ".pbm",
    ".ppm",
)
ARRAYS = (".npy", ".npz")
NIFTI = (".nii", ".nii.gz")
ITK_VOLUMES = (".nrrd", ".nhdr", ".mha", ".mhd")
VOLUMES = NIFTI + ITK_VOLUMES
MASK_SUFFIXES = PICTURES + ARRAYS + VOLUMES
