"""For each STEM given, runs STEM.onnx on the sequence in STEM.in, and writes STEM.out."""

import sys

import numpy as np
import onnx
import onnxruntime


class Network:
    def __init__(self, path):
        onnx.checker.check_model(path, full_check=True)
        self.model = onnxruntime.InferenceSession(path)
        doubles = self.model.get_inputs()[0].type == "tensor(double)"
        self.number = np.float64 if doubles else np.float32
        self.forget()

    def forget(self):
        self.state = {
            tensor.name: np.zeros((1, tensor.shape[1]), np.float32)
            for tensor in self.model.get_inputs()[1:]
        }

    def __call__(self, inputs):
        outputs, *state = self.model.run(None, {"input": self.number([inputs]), **self.state})
        self.state = dict(zip(self.state, state, strict=True))
        return outputs[0]


if __name__ == "__main__":
    for stem in sys.argv[1:]:
        network = Network(f"{stem}.onnx")
        inputs = np.loadtxt(f"{stem}.in", ndmin=2)
        np.savetxt(f"{stem}.out", [network(row) for row in inputs], "%.9g")
