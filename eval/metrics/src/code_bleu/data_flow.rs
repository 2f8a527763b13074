//! Where each token's value comes from, and the share of the reference's flows that the candidate has too.
//!
//! This is CodeBLEU's rough picture, not Java's meaning: it has no scopes, and knows only `if`, `for` and `while`.

use super::parser::children;
use super::syntax::Parsed;
use super::tokens::{Name, Operand, Tokens, is_token};
use crate::limits::Budget;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use throwline_core::Result;
use tree_sitter::Node;

/// `None` if the reference has no flows. Each flow of the candidate can be matched once.
pub fn data_flow_match(reference: &Parsed, candidate: &Parsed) -> Result<Option<f64>> {
    let sought = flows(reference)?;
    let mut unmatched = HashMap::<Flow, usize>::new();
    for flow in flows(candidate)? {
        *unmatched.entry(flow).or_default() += 1;
    }
    let mut matched = 0;
    for flow in &sought {
        if let Some(left @ 1..) = unmatched.get_mut(flow) {
            *left -= 1;
            matched += 1;
        }
    }
    Ok((!sought.is_empty()).then(|| f64::from(matched) / sought.len() as f64))
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Relation {
    /// A use or a declaration.
    ComesFrom,
    /// An assignment.
    ComputedFrom,
}

/// All that flows into one token.
#[derive(PartialEq, Eq, Hash)]
struct Flow {
    target: Name,
    relation: Relation,
    /// In the order of the text. CodeXGLUE has the order of a Python set here, which changes from run to run.
    sources: Vec<Name>,
}

/// The flows of linked tokens, with names numbered as they appear, so that renaming a variable changes nothing.
fn flows(parsed: &Parsed) -> Result<Vec<Flow>> {
    let tokens = Tokens::of(parsed);
    let mut walk = Walk::new(&tokens);
    walk.visit(parsed.tree.root_node(), &mut Definitions::new())?;

    let mut numbers = HashMap::new();
    let mut number = |name: Name| {
        let next = numbers.len();
        *numbers.entry(name).or_insert(next)
    };
    let linked = walk.flows.into_iter().filter(|(position, _)| walk.is_linked[*position]);
    let numbered = linked.map(|(_, flow)| {
        let sources = flow.sources.into_iter().map(&mut number).collect();
        Flow { target: number(flow.target), relation: flow.relation, sources }
    });
    Ok(numbered.collect())
}

/// For each name, the positions where it may last have got its value.
type Definitions = HashMap<Name, BTreeSet<usize>>;

struct Walk<'a> {
    tokens: &'a Tokens,
    /// By the target's position.
    flows: BTreeMap<usize, Flow>,
    known_sources: HashSet<(usize, Name)>,
    /// By position: whether the token has a source or is one.
    is_linked: Vec<bool>,
    budget: Budget,
}

impl<'a> Walk<'a> {
    fn new(tokens: &'a Tokens) -> Self {
        let is_linked = vec![false; tokens.count];
        Self { tokens, flows: BTreeMap::new(), known_sources: HashSet::new(), is_linked, budget: Budget::default() }
    }

    fn visit(&mut self, node: Node, definitions: &mut Definitions) -> Result<()> {
        self.budget.spend(1)?;
        if is_token(node) {
            return self.read(node, definitions);
        }
        let field = |name: &str| node.child_by_field_name(name);
        match node.kind() {
            "variable_declarator" => self.assign(field("name"), Relation::ComesFrom, field("value"), definitions),
            "assignment_expression" => self.assign(field("left"), Relation::ComputedFrom, field("right"), definitions),
            "update_expression" => self.define(Some(node), Relation::ComputedFrom, Some(node), definitions),
            "if_statement" => self.branch(node, definitions),
            // A loop is walked twice, so that the end of its body reaches the start.
            "while_statement" => self.visit_all(children(node).repeat(2), definitions),
            "enhanced_for_statement" => {
                for _ in 0..2 {
                    self.assign(field("name"), Relation::ComputedFrom, field("value"), definitions)?;
                    self.visit_all(field("body"), definitions)?;
                }
                Ok(())
            }
            "for_statement" => {
                let parts = children(node);
                let after_declaration = parts.iter().skip_while(|part| part.kind() != "local_variable_declaration");
                self.visit_all(parts.iter().chain(after_declaration.skip(1)).copied(), definitions)
            }
            _ => self.visit_all(children(node), definitions),
        }
    }

    fn visit_all<'t>(
        &mut self,
        nodes: impl IntoIterator<Item = Node<'t>>,
        definitions: &mut Definitions,
    ) -> Result<()> {
        for node in nodes {
            self.visit(node, definitions)?;
        }
        Ok(())
    }

    /// An identifier that nothing has defined is defined by its first use.
    fn read(&mut self, token: Node, definitions: &mut Definitions) -> Result<()> {
        let Some(operand) = self.tokens.operand(token) else { return Ok(()) };
        let reaching = definitions.get(&operand.name);
        let sources: Vec<_> = reaching.into_iter().flatten().map(|&position| Operand { position, ..operand }).collect();
        if sources.is_empty() && token.kind() == "identifier" {
            definitions.insert(operand.name, BTreeSet::from([operand.position]));
        }
        self.record(operand, Relation::ComesFrom, &sources)
    }

    fn assign(
        &mut self,
        target: Option<Node>,
        relation: Relation,
        value: Option<Node>,
        definitions: &mut Definitions,
    ) -> Result<()> {
        self.visit_all(value, definitions)?;
        self.define(target, relation, value, definitions)
    }

    /// Every operand under `value` flows into every operand under `target`.
    fn define(
        &mut self,
        target: Option<Node>,
        relation: Relation,
        value: Option<Node>,
        definitions: &mut Definitions,
    ) -> Result<()> {
        let sources = self.operands(value)?;
        for operand in self.operands(target)? {
            // `x = this` defines x but leaves no flow, whereas `int x;` leaves one without sources.
            if value.is_none() || !sources.is_empty() {
                self.record(operand, relation, &sources)?;
            }
            definitions.insert(operand.name, BTreeSet::from([operand.position]));
        }
        Ok(())
    }

    /// What held before an `if` still may after it, even if both branches assign.
    fn branch(&mut self, statement: Node, definitions: &mut Definitions) -> Result<()> {
        let parts = children(statement);
        let fork = parts.iter().position(|part| matches!(part.kind(), "else" | "if_statement"));
        let (first_path, other_parts) = parts.split_at(fork.unwrap_or(parts.len()));
        let mut outcomes = Vec::new();
        for path in [first_path].into_iter().chain(other_parts.chunks(1)) {
            self.budget.spend(definitions.values().map(BTreeSet::len).sum())?;
            let mut outcome = definitions.clone();
            self.visit_all(path.iter().copied(), &mut outcome)?;
            outcomes.push(outcome);
        }
        for (name, positions) in outcomes.into_iter().flatten() {
            definitions.entry(name).or_default().extend(positions);
        }
        Ok(())
    }

    fn operands(&mut self, node: Option<Node>) -> Result<Vec<Operand>> {
        let Some(node) = node else { return Ok(Vec::new()) };
        self.budget.spend(node.descendant_count())?;
        Ok(self.tokens.operands_under(node))
    }

    fn record(&mut self, target: Operand, relation: Relation, sources: &[Operand]) -> Result<()> {
        self.budget.spend(sources.len())?;
        let flow = self.flows.entry(target.position).or_insert(Flow { target: target.name, relation, sources: vec![] });
        flow.relation = relation;
        for source in sources {
            self.is_linked[target.position] = true;
            self.is_linked[source.position] = true;
            if self.known_sources.insert((target.position, source.name)) {
                flow.sources.push(source.name);
            }
        }
        Ok(())
    }
}
