//! `serve` and `lsp`.

mod api;
mod guards;
mod needs_clients;
