"""Writes a tiny model for each framework, and what sherpa-onnx makes of a signal with each.

Needs NumPy, onnx and sherpa-onnx.
"""

import json
from pathlib import Path

import numpy as np
import onnx
import sherpa_onnx
from onnx import TensorProto, helper, numpy_helper

HERE = Path(__file__).parent
DIMENSIONS = 24
MODELS = {
    "3d-speaker": {"normalize_samples": "1", "feature_normalize_type": "global-mean"},
    "wespeaker": {"normalize_samples": "0"},
}


def write_model(path: Path, metadata: dict[str, str]) -> None:
    """The mean over time of a rectified convolution with random weights."""
    weights = np.random.default_rng(0).normal(size=(DIMENSIONS, 80, 2)).astype(np.float32)
    nodes = [
        helper.make_node("Transpose", ["x"], ["bands"], perm=[0, 2, 1]),
        helper.make_node("Conv", ["bands", "weights"], ["mixed"], kernel_shape=[2]),
        helper.make_node("Relu", ["mixed"], ["positive"]),
        helper.make_node("ReduceMean", ["positive"], ["embedding"], axes=[2], keepdims=0),
    ]
    graph = helper.make_graph(
        nodes,
        "tiny",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["N", "T", 80])],
        [helper.make_tensor_value_info("embedding", TensorProto.FLOAT, ["N", DIMENSIONS])],
        [numpy_helper.from_array(weights, "weights")],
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
    for framework, metadata in MODELS.items():
        path = HERE / f"{framework}.onnx"
        write_model(path, {"framework": framework} | metadata)
        # At the lower level, many energies are under the floor.
        for level in (0.5, 0.0005):
            cases.append({"file": path.name, "level": level, "embedding": embed(path, level)})
    (HERE / "sherpa-onnx.json").write_text(json.dumps(cases) + "\n")


if __name__ == "__main__":
    main()
