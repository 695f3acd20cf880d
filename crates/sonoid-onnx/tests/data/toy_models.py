"""Writes a tiny model for each framework, and what sherpa-onnx makes of a signal with each.

Needs NumPy, onnx and sherpa-onnx.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import sherpa_onnx
from onnx import NodeProto, TensorProto, helper, numpy_helper

HERE = Path(__file__).parent
DIMENSIONS = 24
MODELS = {
    "3d-speaker": {"normalize_samples": "1", "feature_normalize_type": "global-mean"},
    "wespeaker": {"normalize_samples": "0"},
}

Layers = tuple[list[NodeProto], list[TensorProto]]


def one_layer() -> Layers:
    nodes = [
        helper.make_node("Conv", ["bands", "weights"], ["mixed"], kernel_shape=[2]),
        helper.make_node("Relu", ["mixed"], ["positive"]),
    ]
    return nodes, random_weights({"weights": (DIMENSIONS, 80, 2)})


def rewritten_layers() -> Layers:
    """One of each kind that is changed on loading, with nothing symmetric that need not be."""
    plane = {"kernel_shape": [2, 3], "strides": [2, 1], "dilations": [3, 1], "pads": [1, 2, 0, 1]}
    line = {"kernel_shape": [3], "strides": [1], "dilations": [2], "pads": [2, 1]}
    window = {"kernel_shape": [20], "strides": [20], "ceil_mode": 1, "count_include_pad": 1}
    steps: list[tuple[str, list[str], dict[str, Any]]] = [
        ("Reshape", ["planes"], {}),
        ("Conv", ["plane", "bias"], plane),
        ("Relu", [], {}),
        ("Reshape", ["lines"], {}),
        ("Conv", ["line"], line),
        ("AveragePool", [], window),
        ("Relu", [], {}),
    ]
    names = ["bands", *map(str, range(1, len(steps))), "positive"]
    nodes = [
        helper.make_node(operator, [names[index], *inputs], [names[index + 1]], **attributes)
        for index, (operator, inputs, attributes) in enumerate(steps)
    ]
    weights = random_weights({"plane": (3, 4, 2, 3), "bias": (3,), "line": (DIMENSIONS, 27, 3)})
    shapes = {"planes": [1, 4, 20, -1], "lines": [1, 27, -1]}
    return nodes, weights + [numpy_helper.from_array(np.array(v), k) for k, v in shapes.items()]


def random_weights(shapes: dict[str, tuple[int, ...]]) -> list[TensorProto]:
    rng = np.random.default_rng(0)
    return [
        numpy_helper.from_array(rng.normal(size=shape).astype(np.float32), name)
        for name, shape in shapes.items()
    ]


def write_model(path: Path, metadata: dict[str, str], layers: Layers) -> None:
    """The mean over time of what the layers make of the bands."""
    nodes, weights = layers
    graph = helper.make_graph(
        [
            helper.make_node("Transpose", ["x"], ["bands"], perm=[0, 2, 1]),
            *nodes,
            helper.make_node("ReduceMean", ["positive"], ["embedding"], axes=[2], keepdims=0),
        ],
        "tiny",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["N", "T", 80])],
        [helper.make_tensor_value_info("embedding", TensorProto.FLOAT, ["N", DIMENSIONS])],
        weights,
    )
    model = helper.make_model(graph, ir_version=7, opset_imports=[helper.make_opsetid("", 13)])
    common = {"language": "none", "sample_rate": "16000", "output_dim": str(DIMENSIONS)}
    helper.set_model_props(model, common | metadata)
    onnx.save(model, path)


def embed(path: Path, level: float) -> list[float]:
    n = np.arange(8090)
    signal = level * (np.sin(0.00011 * n * n) + (n * n * 7919 % 1009) / 5045)
    config = sherpa_onnx.SpeakerEmbeddingExtractorConfig(model=str(path))
    extractor = sherpa_onnx.SpeakerEmbeddingExtractor(config)
    stream = extractor.create_stream()
    stream.accept_waveform(16000, signal.astype(np.float32))
    stream.input_finished()
    embedding = np.array(extractor.compute(stream))
    return [round(value, 6) for value in (embedding / np.linalg.norm(embedding)).tolist()]


def main() -> None:
    cases = []
    models = [(framework, framework, one_layer()) for framework in MODELS]
    for name, framework, layers in [*models, ("rewritten", "3d-speaker", rewritten_layers())]:
        path = HERE / f"{name}.onnx"
        write_model(path, {"framework": framework} | MODELS[framework], layers)
        # At the lower level, many energies are under the floor.
        for level in (0.5, 0.0005):
            cases.append({"file": path.name, "level": level, "embedding": embed(path, level)})
    (HERE / "sherpa-onnx.json").write_text(json.dumps(cases) + "\n")


if __name__ == "__main__":
    main()
