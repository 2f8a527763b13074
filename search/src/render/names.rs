//! The names in a test: of classes, with their imports, and of variables.

use crate::catalog::{CLASS, Catalog, ClassId, Input, Scope, package_of};
use crate::samples::Sample;
use std::collections::{BTreeMap, BTreeSet};
use throwline_analysis::destination::is_identifier;
use throwline_analysis::words::{capitalized, decapitalized, is_among, without_impl, words_of};

/// A variable of a class with a longer name is called by that name's main word.
const MAX_NAME_CHARS: usize = 24;

pub struct Names<'a> {
    pub catalog: &'a Catalog,
    /// Top-level classes by their simple names. `None` means that every name is written in full.
    imported: Option<BTreeMap<String, String>>,
    /// The test's package, whose classes hide others of the same simple name.
    package: String,
    /// The samples that have been named, which the test's class has to declare.
    samples: BTreeMap<&'static str, &'static Sample>,
}

impl<'a> Names<'a> {
    pub fn importing(catalog: &'a Catalog, package: &str) -> Self {
        Self { catalog, imported: Some(BTreeMap::new()), package: package.into(), samples: BTreeMap::new() }
    }

    pub fn qualified(catalog: &'a Catalog) -> Self {
        Self { catalog, imported: None, package: String::new(), samples: BTreeMap::new() }
    }

    pub fn imports(&self) -> Vec<String> {
        self.imported.iter().flat_map(BTreeMap::values).filter(|class| class.contains('.')).cloned().collect()
    }

    pub fn samples(&self) -> Vec<&'static Sample> {
        self.samples.values().copied().collect()
    }

    pub fn of(&mut self, id: ClassId) -> String {
        let class = self.catalog.class(id);
        if let Some(sample) = Sample::named(&class.name).filter(|_| self.imported.is_some()) {
            self.samples.insert(sample.name, sample);
            return sample.name.to_owned();
        }
        if let Some(element) = class.element {
            return self.of(element) + if element == CLASS { "<?>[]" } else { "[]" };
        }
        let Some((canonical, top)) = class.info.as_ref().and_then(|info| Some((info.canonical.as_ref()?, &info.top)))
        else {
            return class.name.to_string();
        };
        match canonical.strip_prefix(&format!("{top}.")) {
            Some(nested) if matches!(class.scope, Scope::TestClass(_)) => nested.to_owned(),
            _ if class.is_primitive => canonical.clone(),
            _ => self.top_level(top) + &canonical[top.len()..],
        }
    }

    pub fn top_level(&mut self, class: &str) -> String {
        let simple = class.strip_prefix(package_of(class)).unwrap_or(class).trim_start_matches('.');
        let namesake = self.catalog.class_named(&format!("{}.{simple}", self.package));
        if namesake.is_some_and(|namesake| *self.catalog.class(namesake).name != *class) {
            return class.to_owned();
        }
        let meaning =
            self.imported.as_mut().map(|imported| &*imported.entry(simple.to_owned()).or_insert(class.to_owned()));
        if meaning.is_some_and(|meaning| meaning == class) { simple } else { class }.to_owned()
    }

    /// A source form, in which each class is a binary name in braces.
    pub fn form(&mut self, form: &str) -> String {
        let pieces = form.split(['{', '}']).enumerate();
        let name = |(at, piece): (usize, &str)| match self.catalog.class_named(piece) {
            _ if at % 2 == 0 => piece.to_owned(),
            Some(class) => self.of(class),
            None => self.top_level(piece),
        };
        pieces.map(name).collect()
    }

    /// A free name for a value that is passed as `input`, which it takes.
    pub fn variable(&self, input: &Input, taken: &mut BTreeSet<String>) -> String {
        let class = self.catalog.class(input.class);
        let simple = class.name.rsplit(['.', '$']).find(|part| !part.is_empty()).unwrap_or_default();
        let simple = &simple.replace('_', "");
        let simple = without_impl(simple);
        let wanted: Vec<String> = match &*class.name {
            _ if input.name.len() > 1 && !input.name.contains('_') => vec![input.name.to_string()],
            "[B" => vec!["bytes".into()],
            "[C" => vec!["chars".into()],
            "int" if taken.contains("chars") || taken.contains("bytes") => vec!["offset".into(), "length".into()],
            "java.lang.String" => vec!["text".into()],
            "java.lang.Class" => vec!["type".into()],
            "java.util.concurrent.CompletableFuture" => vec!["future".into()],
            _ if simple.ends_with("Builder") => vec!["builder".into(), decapitalized(simple)],
            _ if class.element.is_some() => vec!["values".into()],
            _ if class.primitive.is_some() || simple == "Object" => vec!["value".into()],
            _ if simple.len() > MAX_NAME_CHARS => {
                vec![head_noun(simple), decapitalized(simple)]
            }
            _ => vec![decapitalized(simple.trim_start_matches('$'))],
        };
        let stem = wanted.iter().find(|stem| stem.len() > 1 && is_identifier(stem)).cloned().unwrap_or("value".into());
        let numbered = (2..).map(|number| format!("{stem}{number}"));
        let others = ["other", "third"].map(|word| format!("{word}{}", capitalized(&stem)));
        let mut free = [stem.clone()].into_iter().chain(wanted.into_iter().skip(1)).chain(others).chain(numbered);
        free.find(|name| taken.insert(name.clone())).unwrap_or_default()
    }
}

/// `manager` for a `ProviderManager`, and for a `ProviderManagerForRange` too.
fn head_noun(class: &str) -> String {
    let words = words_of(class);
    let is_preposition = |word: &String| is_among("by for from of with without", word);
    let end = words.iter().position(is_preposition).filter(|at| *at > 0).unwrap_or(words.len());
    words[..end].last().cloned().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::head_noun;

    #[test]
    fn a_long_class_is_called_by_what_it_is() {
        assert_eq!(["BookProviderManager", "BookProviderManagerForRange"].map(head_noun), ["manager"; 2]);
    }
}
