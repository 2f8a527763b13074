//! The real binary on many kinds of project, without a real model. `scripts/test` supplies Gradle and the other JDKs.

#![cfg(unix)]

mod caching;
mod ci;
mod claims;
mod dataset_and_eval;
mod delivery;
mod explicit;
mod gates;
mod maven;
mod measuring;
mod mocks;
mod models;
mod needs_gradle;
mod needs_jdks;
mod resuming;
mod secrets;
mod servers;
mod trust;

use serde_json::Value;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use throwline_testkit::*;

const CART: &str = "src/main/java/com/acme/shop/Cart.java";
const ACCOUNT: &str = "src/main/java/com/acme/bank/Account.java";
const ACCOUNT_TEST: &str = "src/test/java/com/acme/bank/AccountTest.java";
const MONEY: &str = "src/main/java/com/acme/bank/Money.java";
const SMALL_MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";

static SWEPT_EXAMPLE: LazyLock<Swept> = LazyLock::new(|| swept(&TestProject::example()));

/// The report of `sweep --write`, and the project's files afterwards.
type Swept = (Value, BTreeMap<PathBuf, String>);

fn swept(copy: &TestProject) -> Swept {
    (copy.sweep(&["--write"]), copy.files())
}
