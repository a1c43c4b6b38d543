from .nuclei import each_image
def held_out(index: int) -> bool:
    return index % 3 == 2
