"""The rows that the performance page shows: those that a user decides by. `make compare` has them all."""

from ..rows import Row

_THREADED = (
    *("optimal_k_2", "colour_k_5", "foreground", "a_learned_model"),
    *("objects_of_a_photograph", "split_of_nuclei", "split_of_a_photograph"),
)

# Each is a `Row.name`. A row with `readme=` is published without being listed here.
NAMES = [
    "optimal_k_2_320x240_opencv_otsu",
    "optimal_k_2_320x240_bsds_median_opencv_otsu",
    "optimal_k_2_bsds_median_opencv_otsu",
    "uint16_k_2_1080p_opencv_otsu",
    "error_k_5_bsds_mean_best_of_ten",
    "pillar_k_5_512x512_library_pipeline",
    "foreground_1080p_page_isauvola",
    "memory_foreground_of_a_1080p_page",
    "learn_from_three_512_colour_images_the_forest",
    "objects_1080p_ink_opencv_components",
    "objects_1080p_manuscript_opencv_components",
    "objects_1080p_noise_opencv_components",
    "the_whole_table_1080p_2_000_nuclei_regionprops_table",
    "grow_by_10_pixels_1080p_nuclei_expand_labels",
    "objects_after_opening_by_3_pixels_1080p_nuclei_opencv_morphologyex_alone",
    "objects_after_closing_by_3_pixels_1080p_nuclei_opencv_morphologyex_alone",
    "objects_256_blobs_cc3d",
    "split_1080p_nuclei_watershed_recipe",
    "split_1080p_photograph_watershed_recipe",
    "regions_bsds_median_felzenszwalb",
    "segmenter_k_5_1080p_a_copy",
    "segmenter_cuts_worst_a_fresh_segment",
    "tracker_200_objects_at_1080p_finding_them",
    "tracker_20_000_objects_200_objects",
    "compat_cv2_threshold_otsu_320x240_opencv",
    "compat_cv2_threshold_triangle_320x240_opencv",
    "compat_cv2_threshold_fixed_320x240_opencv",
    "compat_cv2_adaptivethreshold_mean_window_3_320x240_opencv",
    "compat_cv2_kmeans_k_5_512x512_opencv_k_means",
    "compat_cv2_kmeans_k_32_100_000_x_16_scikit_learn",
    "compat_skimage_threshold_multiotsu_5_classes_scikit_image_multi_otsu",
    "memory_colour_k_5_most_from_512x512_to_8k",
    *(f"two_threads_at_4k_{job}_one_thread" for job in _THREADED),
    *(f"serial_share_at_4k_{job}" for job in _THREADED),
    "first_call_grey_empty_cache",
    "first_call_colour_empty_cache",
    "first_call_colour_warm_cache",
]


def is_published(row: Row) -> bool:
    return bool(row.readme) or row.name in NAMES
