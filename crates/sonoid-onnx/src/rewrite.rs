//! Changes to a model's graph before the runtime gets it.

use std::{collections::HashMap, mem};

use rten_onnx::onnx::{
    AttributeProto, AttributeType, DataType, GraphProto, NodeProto, TensorProto,
};

/// With more output channels than this, the runtime's own way to convolve is as fast.
const NARROW: i64 = 64;
/// The end of an axis, to `Slice`.
const END: i64 = i32::MAX as i64;

/// What average pooling does with a last, partial window, in a file where padding counts.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pooling {
    /// It stays short, as in PyTorch and so in training. This tells speakers apart better.
    Standard,
    /// It is filled with zeros, as in sherpa-onnx 2.0.
    Sherpa,
}

pub(crate) fn rewrite(graph: &mut GraphProto, pooling: Pooling) {
    let shape = |it: &TensorProto| Some((it.name.clone()?, it.dims.clone()));
    let shapes = HashMap::<_, _>::from_iter(graph.initializer.iter().filter_map(shape));
    for mut node in mem::take(&mut graph.node) {
        if pooling == Pooling::Sherpa && node.op_type.as_deref() == Some("AveragePool") {
            pad_last_window(&mut node);
        }
        match Convolution::narrow(&node, &shapes) {
            Some(convolution) => convolution.unroll(&mut Builder(graph)),
            None => graph.node.push(node),
        }
    }
}

fn pad_last_window(node: &mut NodeProto) -> Option<()> {
    let is_set = |name| attribute(node, name).is_some_and(|it| it.i == Some(1));
    let &[stride] = &attribute(node, "strides")?.ints[..] else {
        return None;
    };
    let is_padded = attribute(node, "pads").is_some_and(|it| it.ints != [0, 0]);
    if !is_set("ceil_mode") || !is_set("count_include_pad") || is_padded {
        return None;
    }
    node.attribute
        .retain(|it| !matches!(it.name.as_deref(), Some("ceil_mode" | "pads")));
    node.attribute
        .push(integers("pads", vec![0, stride.max(1) - 1]));
    Some(())
}

/// A convolution along time, and perhaps along frequency before that.
struct Convolution<'a> {
    input: &'a str,
    weights: &'a str,
    bias: Option<&'a String>,
    output: &'a [String],
    channels: i64,
    kernel: &'a [i64],
    strides: &'a [i64],
    dilations: &'a [i64],
    pads: &'a [i64],
}

impl<'a> Convolution<'a> {
    /// `None` for any other node, and for one that would not gain.
    fn narrow(node: &'a NodeProto, shapes: &'a HashMap<String, Vec<i64>>) -> Option<Self> {
        let [input, weights, bias @ ..] = &node.input[..] else {
            return None;
        };
        let &[channels, inputs, ref kernel @ ..] = &shapes.get(weights)?[..] else {
            return None;
        };
        let list = |name, length| {
            let values = &attribute(node, name)?.ints[..];
            let is_usual = values.len() == length && values.iter().all(|it| (0..100).contains(it));
            is_usual.then_some(values)
        };
        let strides = list("strides", kernel.len())?;
        let gains = node.op_type.as_deref() == Some("Conv")
            && attribute(node, "group").is_none_or(|it| it.i == Some(1))
            && attribute(node, "auto_pad").is_none()
            && matches!(kernel, [2..=7] | [1..=7, 2..=7])
            && strides.ends_with(&[1])
            && (1..=NARROW.min(inputs)).contains(&channels);
        gains.then_some(Self {
            input,
            weights,
            bias: bias.first().filter(|it| !it.is_empty()),
            output: &node.output,
            channels,
            kernel,
            strides,
            dilations: list("dilations", kernel.len())?,
            pads: list("pads", 2 * kernel.len())?,
        })
    }

    /// The runtime gathers each patch value by value, which takes longer than multiplying it by a
    /// narrow kernel. Here whole rows are copied: the taps along frequency become input channels and
    /// those along time output channels of one matrix product, whose parts are shifted and summed.
    fn unroll(&self, graph: &mut Builder<'_>) {
        let (axes, channels) = (self.kernel.len(), self.channels);
        let (time, ones) = (axes - 1, vec![1; axes]);
        let shifted = |axis: usize, tap: i64| {
            let (before, after) = (tap, self.kernel[axis] - 1 - tap);
            let [start, cut] = [before, after].map(|taps| taps * self.dilations[axis]);
            let end = if cut == 0 { END } else { -cut };
            [start, end, 2 + axis as i64, self.strides[axis]]
        };

        let (before, after) = self.pads.split_at(axes);
        let pads = graph.constant([&[0, 0], before, &[0, 0], after].concat());
        let mut input = graph.node("Pad", [self.input, &pads], None);
        let mut order = vec![2, 0, 1];
        if let [taps, _] = *self.kernel {
            let rows = Vec::from_iter((0..taps).map(|tap| graph.slice(&input, [shifted(0, tap)])));
            let axis = AttributeProto {
                name: Some("axis".into()),
                i: Some(1),
                r#type: Some(AttributeType::INT),
                ..AttributeProto::default()
            };
            input = graph.node("Concat", rows.iter().map(String::as_str), Some(axis));
            order = vec![3, 0, 2, 1];
        }
        // The runtime works this out once, on loading.
        let weights = graph.node("Transpose", [self.weights], Some(integers("perm", order)));
        let weights = graph.reshape(&weights, &[self.kernel[time] * channels, -1], &ones);
        let kernel = integers("kernel_shape", ones.clone());
        let product = graph.node("Conv", [&*input, &weights], Some(kernel));

        let parts = (0..self.kernel[time]).map(|tap| {
            let own = [tap * channels, (tap + 1) * channels, 1, 1];
            graph.slice(&product, [own, shifted(time, tap)])
        });
        let mut terms = Vec::from_iter(parts);
        terms.extend(self.bias.map(|it| graph.reshape(it, &[channels], &ones)));
        terms
            .into_iter()
            .reduce(|sum, term| graph.node("Add", [&*sum, &term], None));
        if let Some(sum) = graph.0.node.last_mut() {
            sum.output = self.output.to_vec();
        }
    }
}

/// Appends to a graph. Each method returns the name of its result.
struct Builder<'a>(&'a mut GraphProto);

impl Builder<'_> {
    fn node<'a>(
        &mut self,
        operator: &str,
        inputs: impl IntoIterator<Item = &'a str>,
        attribute: Option<AttributeProto>,
    ) -> String {
        let name = format!("sonoid/value/{}", self.0.node.len());
        self.0.node.push(NodeProto {
            op_type: Some(operator.into()),
            input: inputs.into_iter().map(String::from).collect(),
            output: vec![name.clone()],
            attribute: Vec::from_iter(attribute),
            ..NodeProto::default()
        });
        name
    }

    fn constant(&mut self, values: Vec<i64>) -> String {
        let name = format!("sonoid/constant/{}", self.0.initializer.len());
        self.0.initializer.push(TensorProto {
            name: Some(name.clone()),
            dims: vec![values.len() as i64],
            data_type: Some(DataType::INT64),
            int64_data: values,
            ..TensorProto::default()
        });
        name
    }

    fn reshape(&mut self, input: &str, first: &[i64], rest: &[i64]) -> String {
        let shape = self.constant([first, rest].concat());
        self.node("Reshape", [input, &shape], None)
    }

    /// A range is its start, end, axis and step.
    fn slice<const N: usize>(&mut self, input: &str, ranges: [[i64; 4]; N]) -> String {
        let [starts, ends, axes, steps] =
            [0, 1, 2, 3].map(|field| self.constant(ranges.map(|it| it[field]).into()));
        self.node("Slice", [input, &starts, &ends, &axes, &steps], None)
    }
}

fn attribute<'a>(node: &'a NodeProto, name: &str) -> Option<&'a AttributeProto> {
    let mut attributes = node.attribute.iter();
    attributes.find(|it| it.name.as_deref() == Some(name))
}

fn integers(name: &str, values: Vec<i64>) -> AttributeProto {
    AttributeProto {
        name: Some(name.into()),
        ints: values,
        r#type: Some(AttributeType::INTS),
        ..AttributeProto::default()
    }
}
