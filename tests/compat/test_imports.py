import subprocess
import sys

WITHOUT_PEERS = """
import sys
sys.modules.update(cv2=None, skimage=None, sklearn=None)
import segmeans as sm
print(sm.compat.cv2.THRESH_OTSU, sm.compat.skimage.threshold_otsu([3, 6, 7, 9]))
import segmeans.compat.sklearn
"""


def test_only_the_estimator_needs_its_peer():
    done = subprocess.run([sys.executable, "-c", WITHOUT_PEERS], capture_output=True, text=True)
    assert done.stdout == "8 3\n"
    assert "pip install 'segmeans[sklearn]'" in done.stderr.splitlines()[-1]
