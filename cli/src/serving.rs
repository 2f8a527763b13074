//! The commands that stay: `serve` and `lsp`.

use crate::args::{Cli, Format};
use crate::plan::Plan;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use throwline_core::{Error, Result};
use throwline_generate::{Opening, Recipe};
use throwline_host::process::TOKEN_VARIABLE;
use throwline_model::{DeviceChoice, Provider};
use throwline_project::{Settings, find_root};
use throwline_server::{Defaults, HttpOptions, Stop, Token};

struct Flags(Arc<Cli>);

impl Defaults for Flags {
    fn recipe(&self, root: &Path) -> Result<(Opening, Recipe)> {
        let settings = Settings::read(root)?;
        let recipe = Plan::new(&self.0, root, &settings)?.recipe;
        Ok((Opening { settings, is_fresh: self.0.common.no_cache, ..Opening::default() }, recipe))
    }

    fn provider(&self, root: Option<&Path>) -> Result<Provider> {
        DeviceChoice::from(self.0.common.generation.device).check()?;
        let settings = root.map(Settings::read).transpose()?.unwrap_or_default();
        let plan = Plan::new(&self.0, root.unwrap_or(Path::new(".")), &settings)?;
        plan.recipe.model_options()?;
        Ok(plan.model.provider(&self.0.common))
    }
}

pub fn serve(cli: &Arc<Cli>, address: SocketAddr, hosts: &[String], stop: &Stop) -> Result<()> {
    let start = cli.common.project.as_deref().unwrap_or(Path::new("."));
    // The model is served without a project too.
    let root = match find_root(start) {
        Err(error) if start.canonicalize().is_ok_and(|start| error == throwline_project::no_build(&start)) => None,
        found => Some(found?),
    };
    let given = std::env::var_os(TOKEN_VARIABLE);
    let token = given.as_ref().map_or_else(Token::random, |text| Token::new(&text.to_string_lossy()))?;
    let shown = given.is_none().then(|| token.reveal().to_owned());
    let announce = |address: SocketAddr| {
        let url = format!("http://{address}");
        let text = match (cli.common.format, &shown) {
            (Format::Json, _) => format!("{}\n", serde_json::json!({"url": url, "token": shown})),
            (_, Some(token)) => format!("Listening on {url}\nToken: {token}\n"),
            (_, None) => format!("Listening on {url}\n"),
        };
        crate::print(text.as_bytes())
    };
    let loads_model = cli.common.prompting.model.is_some() || cli.common.prompting.adapter.is_some();
    let options = HttpOptions { address, hosts: hosts.to_vec(), token, root, loads_model };
    throwline_server::serve_http(options, Arc::new(Flags(Arc::clone(cli))), stop, &announce)
}

pub fn lsp(cli: &Arc<Cli>) -> Result<()> {
    if std::io::IsTerminal::is_terminal(&std::io::stdin()) {
        return Err(Error::Input(
            "`lsp` speaks to an editor, not to a terminal; docs/editors.md has the set-ups".into(),
        ));
    }
    let root = cli.common.project.as_deref().map(find_root).transpose()?;
    throwline_server::serve_lsp(root, Arc::new(Flags(Arc::clone(cli))))
}
