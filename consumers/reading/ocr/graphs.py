"""Rewrites of PP-OCR's networks that make them faster."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import openvino as ov
import openvino.opset13 as ops

from consumers.reading.ink import Pixels

IMAGENET = [123.675, 116.28, 103.53], [58.395, 57.12, 57.375]
CENTRED = [127.5] * 3, [127.5] * 3
DETECTOR_ENDING = ["ConvolutionBackpropData", "Add", "Relu", "ConvolutionBackpropData", "Add", "Sigmoid", "Result"]


def detector_graph(file: Path) -> ov.Model:
    """Takes BGR bytes. The two transposed convolutions at its end become plain ones that give the same result."""
    model = ov.Core().read_model(file)
    ending = [node for node in model.get_ordered_ops() if node.get_type_name() not in ("Constant", "Identity")][-7:]
    first, second = ending[0], ending[3]
    if [node.get_type_name() for node in ending] != DETECTOR_ENDING or list(second.get_input_shape(1))[1:] != [1, 2, 2]:
        return _on_bytes(model, *IMAGENET)
    # Each spreads a pixel over 2 by 2 with no overlap, so the 16 pixels that come of one can be its channels.
    spread, finish = _constant(first), _constant(second)[:, 0]
    widen = spread.transpose(2, 3, 1, 0).reshape(-1, len(spread))
    narrow = np.einsum("ap,bq,cij->aibjpqc", np.eye(2), np.eye(2), finish).reshape(16, -1)
    hidden = ops.relu(_pointwise(first.input_value(0), widen, np.tile(_constant(_next(first)).ravel(), 4)))
    scores = _pointwise(hidden.output(0), narrow, np.tile(_constant(_next(second)).ravel(), 16))
    chances = ops.depth_to_space(ops.sigmoid(scores), "blocks_first", 4)
    return _on_bytes(ov.Model([chances.output(0)], model.get_parameters()), *IMAGENET)


def recogniser_graph(file: Path) -> tuple[ov.Model, Pixels]:
    """Takes BGR bytes, and stops before the last layer. That layer is returned, its bias as a last column."""
    model = ov.Core().read_model(file)
    last = _nodes(model, "MatMul")[-1]
    layer = np.column_stack([_constant(last).T, _constant(_next(last)).ravel()])
    return _on_bytes(ov.Model([last.input_value(0)], model.get_parameters()), *CENTRED), layer


def quantised(model: ov.Model, samples: Iterable[Pixels]) -> ov.Model:
    """A copy whose large 1 by 1 convolutions run in 8-bit integers, with each channel's range taken from `samples`."""
    model = model.clone()
    chosen = [node for node in _nodes(model, "Convolution") if _is_large_and_pointwise(node)]
    probe = ov.Model([node.input_value(0) for node in chosen], model.get_parameters())
    exact = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False}
    run = ov.Core().compile_model(probe, "CPU", exact)
    seen = [[(out.min(axis=(0, 2, 3)), out.max(axis=(0, 2, 3))) for out in run(one).to_tuple()] for one in samples]
    for index, node in enumerate(chosen):
        extremes = np.array([sample[index] for sample in seen])
        _quantise(node, extremes[:, 0].min(axis=0), extremes[:, 1].max(axis=0))
    return ov.Model([model.get_results()[0].input_value(0)], model.get_parameters())


def _quantise(node: ov.Node, low: Pixels, high: Pixels) -> None:
    # Real pages reach further than drawn samples, above all in channels that the samples hardly stirred.
    room = 0.1 * (high - low) + 0.1 * np.median(high - low) + 1e-6
    after_gelu = low.min() > -0.18
    low, high = (np.full_like(low, -0.17) if after_gelu else low - room), high + room
    weights, add = _constant(node)[:, :, 0, 0], _next(node)
    # Each channel's step goes into the weights, and its offset into the bias, so the input is plain bytes.
    scaled = weights * (high - low) / 255
    # Without VNNI, x86 sums pairs of products in 16 bits, which weights of 7 bits cannot overflow.
    step = np.abs(scaled).max(axis=1, keepdims=True) / 63 + 1e-12
    whole = np.round(scaled / step)
    middle = np.where(after_gelu, 0.17 * 255 / (high - low), 127.5)
    bias = _constant(add).ravel() + weights @ low + (scaled - whole * step) @ middle
    edges = (ops.constant(np.float32(edge).reshape(1, -1, 1, 1)) for edge in (low, high, 0, 255))
    as_bytes = ops.fake_quantize(node.input_value(0), *edges, 256)
    kernel = ops.multiply(
        ops.convert(ops.constant(whole.astype(np.int8)[:, :, None, None]), "f32"),
        ops.constant(step.astype(np.float32)[:, :, None, None]),
    )
    node.input(0).replace_source_output(as_bytes.output(0))
    node.input(1).replace_source_output(kernel.output(0))
    add.input(1).replace_source_output(ops.constant(bias.astype(np.float32).reshape(1, -1, 1, 1)).output(0))


def _is_large_and_pointwise(node: ov.Node) -> bool:
    outputs, inputs, *window = node.get_input_shape(1)
    pooled = node.get_input_partial_shape(0)[3].is_static
    return window == [1, 1] and outputs * inputs >= 96 * 192 and not pooled and _next(node).get_type_name() == "Add"


def _pointwise(source: ov.Output, weights: Pixels, bias: Pixels) -> ov.Node:
    kernel = ops.constant(np.ascontiguousarray(weights, np.float32)[:, :, None, None])
    product = ops.convolution(source, kernel, [1, 1], [0, 0], [0, 0], [1, 1])
    return ops.add(product, ops.constant(bias.astype(np.float32).reshape(1, -1, 1, 1)))


def _on_bytes(model: ov.Model, mean: list[float], scale: list[float]) -> ov.Model:
    steps = ov.preprocess.PrePostProcessor(model)
    steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
    steps.input().model().set_layout(ov.Layout("NCHW"))
    steps.input().preprocess().convert_element_type(ov.Type.f32).mean(mean).scale(scale)
    return steps.build()


def _nodes(model: ov.Model, kind: str) -> list[ov.Node]:
    return [node for node in model.get_ordered_ops() if node.get_type_name() == kind]


def _next(node: ov.Node) -> ov.Node:
    following = next(iter(node.output(0).get_target_inputs())).get_node()
    return _next(following) if following.get_type_name() == "Identity" else following


def _constant(node: ov.Node) -> Pixels:
    """The node's second input. Exporters leave some of these as small computations on constants."""
    source = node.input_value(1)
    if source.get_node().get_type_name() == "Constant":
        return np.array(source.get_node().get_data())
    result = ov.Tensor(source.get_element_type(), source.get_shape())
    ov.Model([source], []).evaluate([result], [])
    return np.array(result.data)
