"""The two networks, on OpenVINO."""

from pathlib import Path

import numpy as np
import openvino as ov
import yaml

from consumers.reading.ink import Pixels


class Network:
    def __init__(self, model: ov.Model) -> None:
        options = {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False}
        self._request = ov.Core().compile_model(model, "CPU", options).create_infer_request()

    def __call__(self, batch: Pixels) -> Pixels:
        output: Pixels = self._request.infer(batch, share_inputs=True)[0]
        return output


def _on_bytes(model: ov.Model, mean: list[float], scale: list[float]) -> ov.Model:
    steps = ov.preprocess.PrePostProcessor(model)
    steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
    steps.input().model().set_layout(ov.Layout("NCHW"))
    steps.input().preprocess().convert_element_type(ov.Type.f32).reverse_channels().mean(mean).scale(scale)
    return steps.build()


def load(detector: Path, recogniser: Path):
    core = ov.Core()
    det = _on_bytes(core.read_model(detector / "inference.onnx"), [123.675, 116.28, 103.53], [58.395, 57.12, 57.375])
    rec = core.read_model(recogniser / "inference.onnx")
    head = [op for op in rec.get_ordered_ops() if op.get_type_name() == "MatMul"][-1]
    add = next(iter(head.output(0).get_target_inputs())).get_node()
    weights, bias = (
        head.input_value(1).get_node().get_data().copy(),
        add.input_value(1).get_node().get_data().ravel().copy(),
    )
    rec = _on_bytes(ov.Model([head.input_value(0)], rec.get_parameters()), [127.5] * 3, [127.5] * 3)
    characters = yaml.load((recogniser / "inference.yml").read_bytes(), yaml.CBaseLoader)["PostProcess"][
        "character_dict"
    ]
    return Network(det), Network(rec), weights, bias, characters
