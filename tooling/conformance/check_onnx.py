"""Runs onnx.checker, with strict shape inference, on the files that the tests left in the folder ONNX_FOLDER."""
import os
import pathlib

import onnx

paths = sorted(pathlib.Path(os.environ["ONNX_FOLDER"]).glob("*.onnx"))
assert paths, "there are no files: run the tests with ONNX_FOLDER set"
for path in paths:
    onnx.checker.check_model(path, full_check=True)
print(f"{len(paths)} files pass")
