//! The unit of storage: settings and named arrays.

use std::{borrow::Cow, collections::BTreeMap};

use ndarray::{Array, ArrayRef, ArrayView, Dimension, IntoDimension};
use safetensors::Dtype;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{Error, Result, check_range};

// Arrays are stored as they lie in memory, and safetensors is little-endian.
#[cfg(target_endian = "big")]
compile_error!("Sonoid supports little-endian targets only");

/// A recogniser or a voiceprint as a gallery file holds it: JSON settings and named arrays.
///
/// ```
/// use ndarray::array;
/// use sonoid_core::Record;
///
/// let means = array![[0.5_f32, 1.5], [2.5, 3.5]];
/// let record = Record::new(&"any serde value")?.with("means", means.view());
/// assert_eq!(record.array::<f32, _>("means", (2, 2))?, means);
/// assert!(record.array::<f32, _>("means", (4, 1)).is_err());
/// # Ok::<(), sonoid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Record<'a> {
    pub(crate) settings: serde_json::Value,
    pub(crate) tensors: BTreeMap<String, Tensor<'a>>,
}

#[derive(Debug, Clone)]
pub(crate) struct Tensor<'a> {
    pub(crate) dtype: Dtype,
    pub(crate) shape: Vec<usize>,
    pub(crate) bytes: Cow<'a, [u8]>,
}

/// The one setting that every built-in voiceprint has.
#[derive(Serialize, Deserialize)]
struct Enrollment {
    speech_seconds: f32,
}

impl<'a> Record<'a> {
    /// A record with no arrays yet.
    ///
    /// # Errors
    ///
    /// If `settings` cannot be written as JSON.
    pub fn new(settings: &impl Serialize) -> Result<Self> {
        // Through text, so that an f32 of 0.97 is stored as 0.97 and not as 0.9700000286102295.
        let settings = serde_json::to_string(settings)
            .and_then(|text| serde_json::from_str(&text))
            .map_err(|error| Error::Custom(error.into()))?;
        Ok(Self {
            settings,
            tensors: BTreeMap::new(),
        })
    }

    /// A record of a voiceprint whose only setting is its `speech_seconds`.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new).
    pub fn of_voiceprint(speech_seconds: f32) -> Result<Self> {
        Self::new(&Enrollment { speech_seconds })
    }

    /// The same arrays under other settings, for a recogniser that wraps another.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new).
    pub fn with_settings(self, settings: &impl Serialize) -> Result<Self> {
        Ok(Self {
            tensors: self.tensors,
            ..Self::new(settings)?
        })
    }

    /// Adds an array without copying it, if it is row-major.
    #[must_use]
    pub fn with<T: Element, D: Dimension>(
        mut self,
        name: impl Into<String>,
        array: ArrayView<'a, T, D>,
    ) -> Self {
        let Some(values) = array.to_slice() else {
            return self.with_copy(name, &array);
        };
        let bytes = Cow::Borrowed(bytemuck::cast_slice(values));
        self.insert::<T>(name.into(), array.shape(), bytes);
        self
    }

    /// Adds a copy of an array that does not outlive the record.
    #[must_use]
    pub fn with_copy<T: Element, D: Dimension>(
        mut self,
        name: impl Into<String>,
        array: &ArrayRef<T, D>,
    ) -> Self {
        let rows = array.as_standard_layout();
        let values = rows.as_slice().expect("the layout is standard");
        let bytes = Cow::Owned(bytemuck::cast_slice(values).to_vec());
        self.insert::<T>(name.into(), array.shape(), bytes);
        self
    }

    fn insert<T: Element>(&mut self, name: String, shape: &[usize], bytes: Cow<'a, [u8]>) {
        let tensor = Tensor {
            dtype: T::DTYPE,
            shape: shape.to_vec(),
            bytes,
        };
        self.tensors.insert(name, tensor);
    }

    /// The settings.
    ///
    /// # Errors
    ///
    /// If they do not fit `T`.
    pub fn settings<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.settings).map_err(Error::damaged)
    }

    /// The setting `speech_seconds` of a voiceprint.
    ///
    /// # Errors
    ///
    /// If it is missing, or not from 0 to 10¹².
    pub fn speech_seconds(&self) -> Result<f32> {
        let Enrollment { speech_seconds } = self.settings()?;
        check_range("speech_seconds", speech_seconds, 0.0..=1e12).map_err(Error::damaged)?;
        Ok(speech_seconds)
    }

    /// The array called `name`.
    ///
    /// # Errors
    ///
    /// If it is missing, has another type or shape, or holds a NaN or an infinity.
    pub fn array<T: Element, S: IntoDimension>(
        &self,
        name: &str,
        shape: S,
    ) -> Result<Array<T, S::Dim>> {
        let shape = shape.into_dimension();
        let fault = |what: &str| Error::damaged(format_args!("the array {name:?} {what}"));
        let tensor = self.tensors.get(name).ok_or_else(|| fault("is missing"))?;
        if tensor.dtype != T::DTYPE || tensor.shape != shape.slice() {
            return Err(fault(&format!(
                "is {} {:?}, but should be {} {:?}",
                tensor.dtype,
                tensor.shape,
                T::DTYPE,
                shape.slice()
            )));
        }
        let values: Vec<T> = bytemuck::pod_collect_to_vec(&tensor.bytes);
        if !values
            .iter()
            .fold(true, |all, value| all & value.is_finite())
        {
            return Err(fault("holds a value that is not finite"));
        }
        Array::from_shape_vec(shape, values).map_err(|_| fault("is too large"))
    }
}

/// A type that a [`Record`] stores arrays of: `f32`, `f64`, `i8` or `u8`.
pub trait Element: sealed::Element {}

mod sealed {
    pub trait Element: bytemuck::Pod {
        const DTYPE: safetensors::Dtype;
        fn is_finite(self) -> bool;
    }
}

macro_rules! elements {
    ($($type:ty => $dtype:ident),*) => {$(
        impl Element for $type {}
        impl sealed::Element for $type {
            const DTYPE: Dtype = Dtype::$dtype;
            #[inline]
            fn is_finite(self) -> bool {
                f64::from(self).is_finite()
            }
        }
    )*};
}
elements!(f32 => F32, f64 => F64, i8 => I8, u8 => U8);
