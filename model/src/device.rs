//! Where a model runs.

use candle_core::Device;
use throwline_core::{Error, Result};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum DeviceChoice {
    /// A GPU if this binary supports one and it opens, else the CPU.
    #[default]
    Auto,
    Cpu,
    Cuda,
    Metal,
}

impl DeviceChoice {
    /// Fails if this binary was built without the device. Touches no hardware.
    pub fn check(self) -> Result<()> {
        let missing = match self {
            Self::Cuda if !cfg!(feature = "cuda") => "cuda",
            Self::Metal if !cfg!(feature = "metal") => "metal",
            _ => return Ok(()),
        };
        Err(Error::Input(format!(
            "this throwline was built without the cargo feature `{missing}`; \
             install it again with `--features {missing}`, or use `--device cpu`"
        )))
    }

    /// Opens the device, and says which it is.
    pub fn describe(self) -> Result<String> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Ok(match self.open()? {
            Device::Cpu if cfg!(any(feature = "cuda", feature = "metal")) => format!("CPU, {cores} core(s)"),
            Device::Cpu => {
                format!("CPU, {cores} core(s); for a GPU, install with `--features cuda` or `--features metal`")
            }
            gpu => format!("{:?}", gpu.location()),
        })
    }

    pub(crate) fn open(self) -> Result<Device> {
        self.check()?;
        let opened = match self {
            Self::Auto => Device::new_cuda(0).or_else(|_| Device::new_metal(0)).or(Ok(Device::Cpu)),
            Self::Cpu => Ok(Device::Cpu),
            Self::Cuda => Device::new_cuda(0),
            Self::Metal => Device::new_metal(0),
        };
        opened.map_err(|cause| {
            Error::Environment(format!("cannot open the GPU: {cause}; check its driver, or use `--device cpu`"))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_that_was_not_built_in_names_its_feature() {
        assert_eq!(DeviceChoice::Auto.check(), Ok(()));
        assert_eq!(DeviceChoice::Cuda.check().is_ok(), cfg!(feature = "cuda"));
        if let Err(error) = DeviceChoice::Cuda.check() {
            assert!(matches!(&error, Error::Input(message) if message.contains("--features cuda")), "{error}");
        }
    }
}
