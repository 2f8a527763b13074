//! A project with its options: those of the command line, else those of `throwline.toml`, else the defaults.

use crate::flags::Common;
use crate::model::ModelChoice;
use std::path::{Path, PathBuf};
use throwline_core::Result;
use throwline_generate::options::{ChosenOptions, GenerateOptions, SERVER_REPLY_TOKENS};
use throwline_project::{Settings, find_root};
use throwline_workspace::LoadOptions;

pub struct ProjectOptions {
    pub root: PathBuf,
    pub load: LoadOptions,
    pub chosen: ChosenOptions,
    pub model: ModelChoice,
}

impl ProjectOptions {
    /// For the project that `--project` names, or that the current folder is in.
    pub fn find(common: &Common) -> Result<Self> {
        Self::read(common, &find_root(common.start_folder())?)
    }

    pub fn read(common: &Common, root: &Path) -> Result<Self> {
        Self::new(common, root, Settings::read(root)?)
    }

    /// The command line's options alone.
    pub fn without_settings(common: &Common) -> Result<Self> {
        Self::new(common, Path::new("."), Settings::default())
    }

    fn new(common: &Common, root: &Path, settings: Settings) -> Result<Self> {
        let mut chosen = common.chosen_options()?.or(ChosenOptions::of_settings(&settings)?);
        let model = ModelChoice::new(common, root, &settings)?;
        if matches!(model, ModelChoice::Server { .. }) {
            chosen.reply_tokens.get_or_insert(SERVER_REPLY_TOKENS);
        }
        let load = LoadOptions { settings, is_fresh: common.no_cache, ..LoadOptions::default() };
        Ok(Self { root: root.to_owned(), load, chosen, model })
    }

    pub fn resolved(&self) -> GenerateOptions {
        self.chosen.clone().resolve()
    }
}
