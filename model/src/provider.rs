//! The model that a user chose, loaded once and only when it is needed.

use crate::{Hardware, LocalModel, ModelSource, RemoteModel, ServerFormat, ServerOptions};
use std::sync::{Arc, Mutex, PoisonError};
use throwline_core::Result;
use throwline_core::completer::{ChatFormat, ModelWork, Models};
use throwline_core::progress::Progress;

pub enum Provider {
    Local(Box<LocalProvider>),
    Server(ServerOptions),
}

pub struct LocalProvider {
    model: Option<String>,
    adapter: Option<String>,
    hardware: Hardware,
    source: Mutex<Option<Arc<ModelSource>>>,
    loaded: Mutex<Option<LocalModel>>,
}

impl Provider {
    pub fn local(model: Option<String>, adapter: Option<String>, hardware: Hardware) -> Self {
        Self::Local(LocalProvider { model, adapter, hardware, source: None.into(), loaded: None.into() }.into())
    }

    /// Finds a server that does not answer, or an adapter that does not match or fit, before any work.
    pub fn check(&self, progress: &dyn Progress) -> Result<()> {
        match self {
            Self::Server(options) => RemoteModel::connect(options, progress).map(drop),
            Self::Local(local) if ModelSource::is_adapted(local.model.as_deref(), local.adapter.as_deref()) => {
                local.source(progress)?.check_fit(local.hardware)
            }
            Self::Local(_) => Ok(()),
        }
    }
}

impl LocalProvider {
    pub fn source(&self, progress: &dyn Progress) -> Result<Arc<ModelSource>> {
        let mut kept = self.source.lock().unwrap_or_else(PoisonError::into_inner);
        let locate = || ModelSource::locate(self.model.as_deref(), self.adapter.as_deref(), progress).map(Arc::new);
        let source = kept.take().map_or_else(locate, Ok)?;
        Ok(Arc::clone(kept.insert(source)))
    }

    /// All that it gives share their weights.
    pub fn model(&self, progress: &dyn Progress) -> Result<LocalModel> {
        let source = self.source(progress)?;
        let mut kept = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        let model = kept.take().map_or_else(|| LocalModel::load(&source, self.hardware, progress), Ok)?;
        kept.insert(model).twin()
    }
}

impl Models for Provider {
    fn with_format(&self, progress: &dyn Progress, work: &mut dyn FnMut(&dyn ChatFormat) -> Result<()>) -> Result<()> {
        match self {
            Self::Server(_) => work(&ServerFormat::default()),
            Self::Local(local) => work(local.source(progress)?.chat_format()),
        }
    }

    fn with_model(&self, progress: &dyn Progress, work: ModelWork) -> Result<()> {
        match self {
            Self::Server(options) => {
                let mut model = RemoteModel::connect(options, progress)?;
                let (name, format) = (model.name().to_owned(), model.chat_format());
                work(&name, format.as_ref(), &mut model)
            }
            Self::Local(local) => {
                let source = local.source(progress)?;
                work(&source.name(), source.chat_format(), &mut local.model(progress)?)
            }
        }
    }
}
