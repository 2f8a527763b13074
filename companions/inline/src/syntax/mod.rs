//! Inline tests in a main source: finding them, adding them and taking them out.
//!
//! ```java
//! int low = value & MASK;
//! if (INLINE_TESTS) {
//!     itest().given(value, 300).checkEq(low, 44);
//! }
//! ```

mod editing;
mod reading;
#[cfg(test)]
mod tests;

pub use editing::NewTest;
pub use reading::{Arguments, InlineCheck, InlineTest, Malformed};

use std::sync::Arc;
use throwline_analysis::syntax::editing::import_order::ImportOrder;
use throwline_analysis::syntax::editing::layout::{Style, with_line_feeds};
use throwline_analysis::syntax::tree::{self, Node, Tree};
use throwline_analysis::syntax::{Import, SourceText, header_range};
use throwline_core::Result;

/// The class that declares `itest()`, whatever its package.
pub const INLINE_CLASS: &str = "ITest";
/// The constant of throwline's own such class that guards tests.
pub const INLINE_GUARD: &str = "INLINE_TESTS";

#[derive(Clone)]
pub struct InlineFile {
    source: SourceText,
    tree: Tree,
    order: Option<Arc<ImportOrder>>,
}

impl InlineFile {
    /// Tolerates syntax errors, within the limits of any source.
    pub fn parse(source: SourceText) -> Result<Self> {
        Ok(Self { tree: tree::parse(source.text())?, source, order: None })
    }

    /// Whether a text may hold inline tests. Most do not, and need no parsing.
    pub fn may_have_tests(text: &str) -> bool {
        text.contains(INLINE_CLASS) || text.contains("inlinetest")
    }

    /// New imports then go where these files have their like.
    pub fn share_import_order<'a>(files: impl IntoIterator<Item = &'a mut Self>) {
        let (files, mut order) = (files.into_iter().collect::<Vec<_>>(), ImportOrder::default());
        for file in &files {
            order.learn(file.root());
        }
        let order = Arc::new(order);
        for file in files {
            file.order = Some(Arc::clone(&order));
        }
    }

    pub fn source(&self) -> &SourceText {
        &self.source
    }

    pub fn has_errors(&self) -> bool {
        self.root().has_error()
    }

    pub fn package(&self) -> String {
        let declaration = self.root().part("package_declaration");
        declaration.and_then(|node| node.parts().pop()).map(Node::compact_text).unwrap_or_default()
    }

    pub fn imports(&self) -> Vec<Import> {
        self.root().parts().into_iter().filter_map(Import::read).collect()
    }

    /// A method of its own hides an imported one.
    pub fn declares_method(&self, name: &str) -> bool {
        self.root().descendants().any(|node| node.kind() == "method_declaration" && node.name() == name)
    }

    /// `code`, which has line feeds and four spaces a level, as a new file beside this one: with its licence header, its
    /// indentation and its line ends.
    pub fn neighbour(&self, code: &str) -> Option<Vec<u8>> {
        let (style, header) = (self.style(), &self.source.text()[header_range(self.root())]);
        let gap = &self.source.text()[header_range(self.root()).end..];
        let gap = if header.is_empty() { 0 } else { with_line_feeds(gap).chars().take_while(|c| *c == '\n').count() };
        let code = code.replace("    ", &style.step);
        let text =
            format!("{}{}{code}", with_line_feeds(header), "\n".repeat(gap.max(usize::from(!header.is_empty()))));
        self.source.encode(&text.replace('\n', style.line_end))
    }

    /// Both from 1.
    pub fn line_and_column(&self, offset: usize) -> (u32, u32) {
        let before = with_line_feeds(&self.source.text()[..offset]);
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count();
        (before.matches('\n').count() as u32 + 1, column as u32 + 1)
    }

    fn root(&self) -> Node<'_> {
        Node::root(&self.tree, self.source.text())
    }

    fn style(&self) -> Style {
        let class = self.root().parts().into_iter().find(|node| node.is_type_declaration());
        Style { imports: self.order.clone(), ..Style::of(self.source.text(), class) }
    }
}

/// Whether statements can be added among its children.
fn is_block(node: Node) -> bool {
    matches!(node.kind(), "block" | "constructor_body" | "switch_block_statement_group")
}

/// The statement without braces with which a branch or a loop ends. A test after the whole is that statement's.
fn tail(node: Node) -> Option<Node> {
    match node.kind() {
        "if_statement" => node.field("alternative").or(node.field("consequence")),
        "while_statement" | "for_statement" | "enhanced_for_statement" => node.field("body"),
        "labeled_statement" => node.parts().pop(),
        _ => None,
    }
}
