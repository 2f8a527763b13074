//! The commands that stay: `serve` and `lsp`.

use crate::flags::{Common, Format};
use crate::project::ProjectOptions;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use throwline_core::{Error, Result};
use throwline_generate::generators::model::ModelOptions;
use throwline_generate::options::ChosenOptions;
use throwline_host::process::TOKEN_VARIABLE;
use throwline_model::{DeviceChoice, Provider};
use throwline_project::find_root;
use throwline_server::{HttpOptions, OptionSource, Stop, Token};
use throwline_workspace::LoadOptions;

struct Flags(Common);

impl OptionSource for Flags {
    fn options(&self, root: &Path) -> Result<(LoadOptions, ChosenOptions)> {
        let project = ProjectOptions::read(&self.0, root)?;
        Ok((project.load, project.chosen))
    }

    fn provider(&self, root: Option<&Path>) -> Result<Provider> {
        DeviceChoice::from(self.0.generation.device).check()?;
        let project = match root {
            Some(root) => ProjectOptions::read(&self.0, root)?,
            None => ProjectOptions::without_settings(&self.0)?,
        };
        ModelOptions::new(&project.resolved())?;
        Ok(project.model.provider(&self.0))
    }
}

pub fn serve(common: Common, address: SocketAddr, hosts: Vec<String>, stop: &Stop) -> Result<()> {
    let start = common.start_folder();
    // The model is served without a project too.
    let root = match find_root(start) {
        Err(error) if start.canonicalize().is_ok_and(|start| error == throwline_project::no_build(&start)) => None,
        found => Some(found?),
    };
    let given = std::env::var_os(TOKEN_VARIABLE);
    let token = given.as_ref().map_or_else(Token::random, |text| Token::new(&text.to_string_lossy()))?;
    let shown = if given.is_none() { Some(token.reveal().to_owned()) } else { None };
    let format = common.format;
    let announce = |address: SocketAddr| {
        let url = format!("http://{address}");
        let text = match (format, &shown) {
            (Format::Json, _) => format!("{}\n", serde_json::json!({"url": url, "token": shown})),
            (_, Some(token)) => format!("Listening on {url}\nToken: {token}\n"),
            (_, None) => format!("Listening on {url}\n"),
        };
        crate::output::print(text.as_bytes())
    };
    let loads_model = common.prompting.model.is_some() || common.prompting.adapter.is_some();
    let options = HttpOptions { address, hosts, token, root, loads_model };
    throwline_server::serve_http(options, Arc::new(Flags(common)), stop, &announce)
}

pub fn lsp(common: Common) -> Result<()> {
    if std::io::IsTerminal::is_terminal(&std::io::stdin()) {
        return Err(Error::Input(
            "`lsp` speaks to an editor, not to a terminal; docs/editors.md has the set-ups".into(),
        ));
    }
    let root = common.project.as_deref().map(find_root).transpose()?;
    throwline_server::serve_lsp(root, Arc::new(Flags(common)))
}
