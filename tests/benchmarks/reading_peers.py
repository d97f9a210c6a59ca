"""The peers of the reading benchmark. Each prints a line of JSON a file, shaped as `deedbook read --json` does.

python reading_peers.py paddleocr MODELS FILE...
python reading_peers.py tesseract MODELS FILE...
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CORES = len(os.sched_getaffinity(0))
LANGUAGES = {"de": "deu", "es": "spa", "it": "ita"}


def paddleocr(models, files):
    """The stock pipeline and thresholds on ONNX Runtime, less the steps that need further models."""
    from paddleocr import PaddleOCR

    pipeline = PaddleOCR(
        text_detection_model_name="PP-OCRv6_small_det",
        text_detection_model_dir=f"{models}/PP-OCRv6_small_det_onnx",
        text_recognition_model_name="PP-OCRv6_small_rec",
        text_recognition_model_dir=f"{models}/PP-OCRv6_small_rec_onnx",
        engine="onnxruntime",
        engine_config={"intra_op_num_threads": CORES},
        use_doc_orientation_classify=False,
        use_doc_unwarping=False,
        use_textline_orientation=False,
    )
    return (pipeline.predict(file)[0]["rec_texts"] for file in files)


def tesseract(_models, files):
    """A process a core, told the language that ends the name of the file's folder."""

    def read(file):
        language = LANGUAGES.get(Path(file).parent.name.rpartition("_")[2], "eng")
        command = ["tesseract", file, "-", "-l", language]
        done = subprocess.run(command, capture_output=True, check=True, env=os.environ | {"OMP_THREAD_LIMIT": "1"})
        return done.stdout.decode().splitlines()

    return ThreadPoolExecutor(CORES).map(read, files)


if __name__ == "__main__":
    peer, models, *files = sys.argv[1:]
    for file, lines in zip(files, {"paddleocr": paddleocr, "tesseract": tesseract}[peer](models, files), strict=True):
        print(json.dumps({"file": file, "pages": [{"lines": [{"text": line, "flags": []} for line in lines]}]}))
