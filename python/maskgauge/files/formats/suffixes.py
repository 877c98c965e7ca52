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
VOLUMES = (*NIFTI, ".nrrd", ".nhdr", ".mha", ".mhd")
MASK_SUFFIXES = PICTURES + ARRAYS + VOLUMES
