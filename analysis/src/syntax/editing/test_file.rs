//! Adding a test to a file, and starting a new file.

use super::layout::{self, Style};
use crate::syntax::members::declarations_in;
use crate::syntax::source::Insertion;
use crate::syntax::tree::{LoneMethod, Node};
use crate::syntax::{Import, SourceText, TestFile, imports, names, qualified, scope};
use crate::words::mentions;
use throwline_core::{Error, Result};

/// A file with one more test.
#[derive(Debug, Clone)]
pub struct Edited {
    pub file: TestFile,
    /// The binary name of the class that the method stands in.
    pub class: String,
    /// The method's own name, with a number after it if that was taken.
    pub name: String,
    /// The method as it stands in `file`, dedented and with line feeds.
    pub source: String,
    /// The lines of `source` in `file`, counted from 1.
    pub first_line: u32,
    pub last_line: u32,
}

/// Where a test goes in its file, and what stands above it.
#[derive(Default)]
pub struct Placement<'a> {
    /// A member class of the primary one.
    pub group: Option<&'a str>,
    /// A whole comment, with line feeds.
    pub javadoc: Option<String>,
}

impl TestFile {
    /// The file with `method` in its primary class, after the last test or else at the end.
    ///
    /// `imports` say what the method's simple names mean. Those that it uses and the file lacks are added; a name
    /// that means something else in the file is qualified instead.
    pub fn with_test(&self, method: &str, imports: &[Import]) -> Result<Edited> {
        self.with_test_at(&Placement::default(), method, imports)
    }

    pub fn with_test_at(&self, placement: &Placement, method: &str, imports: &[Import]) -> Result<Edited> {
        let mut class = self.editable_class()?;
        let mut class_name = qualified(self.package(), self.class_name());
        let mut margin = self.style.margin.clone();
        if let Some(group) = placement.group {
            let is_group = |member: &Node| member.kind() == "class_declaration" && member.name() == group;
            class = (declarations_in(class).into_iter().find(is_group))
                .ok_or_else(|| self.refusal(&format!("it no longer has a class {group}; run again")))?;
            class_name += &format!("${group}");
            margin = format!("{}{}", layout::margin_of(class), self.style.step);
        }
        let method = layout::with_line_feeds(method);
        let method = method.trim_start_matches('\n').trim_end();
        let parsed = LoneMethod::parse(method);
        let Some((parsed, node)) = parsed.as_ref().and_then(|parsed| Some((parsed, parsed.method()?))) else {
            return Err(self.refusal("the test is not one well-formed Java method; correct it"));
        };

        let escape = |java: &str| self.source().escape(java, self.source().text());
        let suffix = self.free_suffix(&escape(node.name()));
        let name = format!("{}{suffix}", node.name());
        let needs = scope::needs(self, &name, &names::free_references(node), imports);
        let mut changes = needs.qualifiers;
        changes.extend(node.field("name").map(|name| (name.range().end, suffix)));
        let source = escape(&restyled(parsed, node, method, changes, &self.style));

        let (at, opening, closing) = self.place_in(class);
        let indent = |line: &str| if line.is_empty() { String::new() } else { format!("{margin}{line}") };
        let javadoc = placement.javadoc.as_deref().map(|comment| escape(comment) + "\n").unwrap_or_default();
        let indented = format!("{javadoc}{source}").split('\n').map(indent).collect::<Vec<_>>().join("\n");
        let mut insertions = imports::insertions(self.root(), &self.style, &needs.imports);
        let line_ends = |text: &str| text.matches('\n').count() as u32;
        let first_line = line_ends(&layout::with_line_feeds(&self.source().text()[..at]))
            + insertions.iter().filter(|(offset, _)| *offset <= at).map(|(_, text)| line_ends(text)).sum::<u32>()
            + line_ends(opening)
            + line_ends(&javadoc)
            + 1;
        for (_, text) in &mut insertions {
            *text = escape(text);
        }
        insertions.push((at, format!("{opening}{indented}{closing}")));
        for (_, text) in &mut insertions {
            *text = text.replace('\n', self.style.line_end);
        }

        let mut file = TestFile::parse(self.source().with(insertions)?, self.class_name())?;
        if file.root().has_error() {
            return Err(self.refusal("the test or one of its imports is not valid Java there; correct it"));
        }
        file.style = self.style.clone();
        Ok(Edited { file, class: class_name, name, first_line, last_line: first_line + line_ends(&source), source })
    }

    /// The file with `fields` as the first members of its primary class, and with an `annotation` on that class. Of the
    /// `imports` it gains those that they use and that it lacks.
    pub fn with_set_up(&self, annotation: Option<&str>, fields: &str, imports: &[Import]) -> Result<TestFile> {
        let class = self.editable_class()?;
        let nodes = class.field("body").map(Node::children).unwrap_or_default();
        let lines = self.as_member_lines(fields);
        let is_followed_by_gap = nodes.get(1).is_some_and(|next| next.line() > nodes[0].line() + 1);
        let text = if is_followed_by_gap {
            format!("\n{lines}")
        } else if nodes.len() > 2 {
            lines + "\n"
        } else {
            lines
        };
        let is_lacking = |new: &&Import| {
            let name = new.path.rsplit('.').next().unwrap_or_default();
            let is_used = mentions(fields, name) || annotation.is_some_and(|annotation| mentions(annotation, name));
            let is_visible = !new.is_static && [self.package(), "java.lang"].contains(&new.owner());
            let covers = |old: &Import| old == *new || (old.is_wildcard() && old.owner() == new.owner());
            is_used && !is_visible && !self.imports().iter().any(covers)
        };
        let mut insertions =
            imports::insertions(self.root(), &self.style, &imports.iter().filter(is_lacking).cloned().collect());
        insertions.extend(annotation.map(|annotation| (class.range().start, format!("{annotation}\n"))));
        insertions.push((layout::end_of_line(&nodes, 0).0, text));
        self.with_insertions(insertions)
    }

    /// The file with `member`, which needs no import, at the end of its primary class.
    pub fn with_last_member(&self, member: &str) -> Result<TestFile> {
        let class = self.editable_class()?;
        // A class without syntax errors has a body with two braces.
        let nodes = class.field("body").map(Node::children).unwrap_or_default();
        let (at, line_ends_here) = layout::end_of_line(&nodes, nodes.len() - 2);
        let closing = if line_ends_here { String::new() } else { format!("\n{}", layout::margin_of(class)) };
        self.with_insertions(vec![(at, format!("\n{}{closing}", self.as_member_lines(member)))])
    }

    /// Each line after a line feed, and with the file's indentation in place of four spaces.
    fn as_member_lines(&self, members: &str) -> String {
        let mut lines = String::new();
        for line in members.lines() {
            let levels = (line.len() - line.trim_start().len()) / 4;
            let margin = if line.is_empty() { "" } else { &self.style.margin };
            lines += &format!("\n{margin}{}{}", self.style.step.repeat(levels), line.trim_start());
        }
        lines
    }

    fn with_insertions(&self, mut insertions: Vec<Insertion>) -> Result<TestFile> {
        for (_, text) in &mut insertions {
            *text = self.source().escape(text, self.source().text()).replace('\n', self.style.line_end);
        }
        let mut file = TestFile::parse(self.source().with(insertions)?, self.class_name())?;
        file.style = self.style.clone();
        Ok(file)
    }

    /// Makes each of `files`, and each new class that is like one, place new imports as most of them do.
    pub fn share_import_order(files: &mut [&mut TestFile]) {
        let mut order = super::import_order::ImportOrder::default();
        for file in files.iter() {
            order.learn(file.root());
        }
        let order = std::sync::Arc::new(order);
        for file in files.iter_mut() {
            file.style.imports = Some(order.clone());
        }
    }

    /// An empty class with the header, indentation and line ends of its neighbour `like`.
    pub fn new_class(
        package: &str,
        class_name: &str,
        java_charset: &str,
        like: Option<&TestFile>,
        public: bool,
    ) -> Result<TestFile> {
        let mut style = like.map_or_else(|| Style::of("", None), |like| like.style.clone());
        style.margin = style.step.clone();
        let mut text = like.map(TestFile::opening).unwrap_or_default();
        if !package.is_empty() {
            text += &format!("package {package};\n\n");
        }
        if style.has_javadoc && like.and_then(TestFile::primary_class).is_some_and(layout::has_javadoc) {
            let subject = class_name.trim_start_matches("Test").trim_end_matches("Tests").trim_end_matches("Test");
            text += &format!("/**\n * Tests for {subject}.\n */\n");
        }
        text += &format!("{}class {class_name} {{\n}}\n", if public { "public " } else { "" });

        let empty = SourceText::decode(Vec::new(), java_charset)?;
        let witness = like.map_or("", |like| like.source().text());
        let text = empty.escape(&text, witness).replace('\n', style.line_end);
        let mut file = TestFile::parse(empty.with(vec![(0, text)])?, class_name)?;
        if file.editable_class().is_err() || file.package() != package {
            let name = qualified(package, class_name);
            return Err(Error::Input(format!(
                "{name:?} cannot name a Java class in {java_charset}; choose another name"
            )));
        }
        file.style = style;
        Ok(file)
    }

    /// The header and the line ends after it, which licence checks may be strict about.
    fn opening(&self) -> String {
        if self.header().is_empty() {
            return String::new();
        }
        let rest = &self.source().text()[crate::syntax::file::header_range(self.root()).end..];
        let gap = layout::with_line_feeds(&rest[..rest.len() - rest.trim_start().len()]);
        format!("{}{}", self.header(), "\n".repeat(gap.matches('\n').count().max(1)))
    }

    fn editable_class(&self) -> Result<Node<'_>> {
        if let Some(error) = self.root().first_error() {
            return Err(
                self.refusal(&format!("its syntax cannot be read at line {}; add the test by hand", error.line()))
            );
        }
        let class =
            self.primary_class().filter(|class| matches!(class.kind(), "class_declaration" | "record_declaration"));
        class.ok_or_else(|| self.refusal("it declares no class of that name; choose another test file"))
    }

    fn refusal(&self, why: &str) -> Error {
        Error::Input(format!("cannot add a test to {}.java: {why}", self.class_name()))
    }

    fn free_suffix(&self, name: &str) -> String {
        let mut suffixes = [String::new()].into_iter().chain((2u32..).map(|number| number.to_string()));
        suffixes.find(|suffix| !self.has_method(&format!("{name}{suffix}"))).unwrap_or_default()
    }

    /// The offset for a new method, and what goes before and after it.
    fn place_in(&self, class: Node) -> (usize, &'static str, String) {
        // A class without syntax errors has a body with two braces.
        let nodes = class.field("body").map(Node::children).unwrap_or_default();
        let is_test =
            |node: &Node| self.test_ranges.binary_search_by_key(&node.range().start, |test| test.start).is_ok();
        let index = nodes.iter().rposition(is_test).unwrap_or(nodes.len() - 2);
        let (at, line_ends_here) = layout::end_of_line(&nodes, index);
        let closing = if line_ends_here { String::new() } else { format!("\n{}", layout::margin_of(class)) };
        (at, if index == 0 { "\n" } else { "\n\n" }, closing)
    }
}

/// `source` with `changes` made and each level of its indentation turned into one of the file's.
fn restyled(parsed: &LoneMethod, method: Node, source: &str, mut changes: Vec<Insertion>, style: &Style) -> String {
    let margin = layout::margin_of(method);
    let step = layout::step_inside(method).unwrap_or("    ");
    let text_blocks: Vec<_> = method.descendants().filter(|node| node.is_text_block()).map(Node::range).collect();
    let in_text_block = |at: usize| {
        text_blocks.iter().any(|b| (parsed.source_offset(b.start)..parsed.source_offset(b.end)).contains(&at))
    };
    changes.sort();

    let (mut lines, mut start) = (Vec::new(), 0);
    for original in source.split('\n') {
        let mut line = original.to_owned();
        for (at, text) in changes.iter().rev() {
            if let Some(column) = parsed.source_offset(*at).checked_sub(start).filter(|c| *c <= original.len()) {
                line.insert_str(column, text);
            }
        }
        // In a text block, indentation is part of the value.
        if !in_text_block(start) {
            let mut rest = line.strip_prefix(margin).unwrap_or(&line).trim_end();
            let mut indentation = String::new();
            while let Some(deeper) = rest.strip_prefix(step) {
                indentation += &style.step;
                rest = deeper;
            }
            line = indentation + rest;
        }
        lines.push(line);
        start += original.len() + 1;
    }
    lines.join("\n")
}
