//! A method's code as typed trees, as the Java helper exports it.
//!
//! Names are resolved and sugar is gone: `continue`, `yield`, patterns, `++`, variable arguments and
//! try-with-resources are spelt with the forms here. Conversions stay implicit, as in Java.

use crate::index::{MethodId, ThrowId};
use crate::java::{Field, Operator, Type, UnaryOperator, Value};
use serde::Deserialize;

/// A position in [`Body::locals`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
pub struct LocalId(pub usize);

/// Names a statement that a [`Statement::Break`] can leave.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub struct Label(pub usize);

#[derive(Debug, Clone, Deserialize)]
pub struct Body {
    /// The parameters come first. A local that is read and never assigned stands for a value from
    /// outside: a captured variable, a lambda's parameter, `Outer.this`.
    pub locals: Vec<Local>,
    pub code: Statement,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Local {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: Type,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Statement {
    Evaluate(Box<Expression>),
    Block(Vec<Statement>),
    If {
        condition: Box<Expression>,
        then: Box<Statement>,
        otherwise: Box<Statement>,
    },
    Loop(Box<Loop>),
    /// Control enters at the first case whose test holds, else at the default, and falls through.
    Switch(Vec<Case>),
    Labelled {
        label: Label,
        body: Box<Statement>,
    },
    Break(Label),
    Return(Option<Box<Expression>>),
    Throw(Box<Throw>),
    Try(Box<Try>),
    /// Code that may or may not run, such as an `assert`.
    Perhaps(Box<Statement>),
}

#[derive(Debug, Clone, Deserialize)]
pub struct Loop {
    /// Breaking to it ends the loop.
    pub label: Label,
    pub kind: LoopKind,
    /// A `for` loop's update is at its end.
    pub body: Statement,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LoopKind {
    While(Expression),
    DoWhile(Expression),
    ForEach { variable: LocalId, element: Type, items: Expression },
}

#[derive(Debug, Clone, Deserialize)]
pub struct Case {
    /// `None` for the default.
    pub test: Option<Expression>,
    pub body: Statement,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Throw {
    /// `None` for a throw that nobody wrote.
    pub site: Option<ThrowId>,
    pub value: Expression,
    /// For `throw new T(...)`, `T` and its superclasses. Otherwise the class is unknown and this is empty.
    pub classes: Vec<Type>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Try {
    pub body: Statement,
    pub catches: Vec<Catch>,
    pub finally: Option<Statement>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Catch {
    pub types: Vec<Type>,
    /// Whether it can catch an `Error`, which the JVM may raise anywhere.
    pub catches_errors: bool,
    pub body: Statement,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Expression {
    #[serde(rename = "type")]
    pub ty: Type,
    pub form: Form,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    Literal(Value),
    /// A constant that is not private; private ones are literals.
    Constant {
        owner: Type,
        name: String,
        value: Value,
    },
    EnumConstant(String),
    ClassLiteral(Type),
    Local(LocalId),
    This,
    /// `object` is `None` for a static field.
    Field {
        object: Option<Box<Expression>>,
        field: Field,
    },
    Length(Box<Expression>),
    Element(Box<Expression>, Box<Expression>),
    Unary(UnaryOperator, Box<Expression>),
    Binary(Operator, Box<Expression>, Box<Expression>),
    And(Box<Expression>, Box<Expression>),
    Or(Box<Expression>, Box<Expression>),
    Conditional(Box<Expression>, Box<Expression>, Box<Expression>),
    Cast(Box<Expression>),
    InstanceOf(Box<Expression>, Type),
    /// Its operand, or a `NullPointerException`.
    NonNull(Box<Expression>),
    Assign(Box<Assign>),
    Call(Box<Call>),
    ArrayOfLength(Vec<Expression>),
    ArrayOf(Vec<Expression>),
    Lambda(Box<Lambda>),
    /// Runs the statement, then gives the expression's value.
    After(Box<Statement>, Box<Expression>),
    /// A value that never changes and that the other forms cannot spell, such as half a surrogate pair.
    Verbatim(String),
    /// Runs `parts`, and then code that may do anything.
    Unknown {
        text: String,
        parts: Vec<Expression>,
    },
}

#[derive(Debug, Clone, Deserialize)]
pub struct Assign {
    /// A local, a field or an array element.
    pub target: Expression,
    /// `Add` for `+=` and `++`.
    pub operator: Option<Operator>,
    pub value: Expression,
    /// Whether the result is the value from before, as with `i++`.
    pub is_postfix: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dispatch {
    /// No override can be taken.
    Fixed,
    Virtual,
    New,
    /// `this(...)` or `super(...)`.
    Delegate,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Call {
    /// `None` for a method outside the index.
    pub callee: Option<MethodId>,
    pub owner: Type,
    pub name: String,
    pub dispatch: Dispatch,
    pub receiver: Option<Expression>,
    /// One for each parameter: variable arguments come as an array.
    pub arguments: Vec<Expression>,
    pub parameters: Vec<Type>,
    /// Whether the last argument is an array that javac makes from variable arguments.
    pub is_spread: bool,
    /// The callee's `throws` clause.
    pub declares: Vec<Type>,
    /// The line that a stack frame shows during this call.
    pub line: u32,
}

/// A lambda or a method reference.
#[derive(Debug, Clone, Deserialize)]
pub struct Lambda {
    pub text: String,
    pub line: u32,
    /// What a method reference names, if that is in the index.
    pub refers_to: Option<MethodId>,
    pub body: Statement,
}

/// Any part of a body.
#[derive(Debug, Clone, Copy)]
pub enum Node<'a> {
    Statement(&'a Statement),
    Expression(&'a Expression),
}

impl<'a> Node<'a> {
    /// This node and all those within it.
    pub fn all(self) -> Vec<Node<'a>> {
        let mut nodes = Vec::new();
        self.walk(&mut |node| {
            nodes.push(node);
            true
        });
        nodes
    }

    /// Shows `visit` this node and those within it. It answers whether to look inside a node.
    pub fn walk(self, visit: &mut impl FnMut(Node<'a>) -> bool) {
        let mut pending = vec![self];
        while let Some(node) = pending.pop() {
            if visit(node) {
                let (expressions, statements) = match node {
                    Self::Statement(statement) => statement.parts(),
                    Self::Expression(expression) => expression.parts(),
                };
                pending.extend(statements.into_iter().map(Self::Statement));
                pending.extend(expressions.into_iter().map(Self::Expression));
            }
        }
    }
}

type Parts<'a> = (Vec<&'a Expression>, Vec<&'a Statement>);

impl Statement {
    /// The statements that it runs one after the other, with the blocks among them opened.
    pub fn in_sequence(&self) -> Vec<&Statement> {
        match self {
            Self::Block(statements) => statements.iter().flat_map(Self::in_sequence).collect(),
            _ => vec![self],
        }
    }

    fn parts(&self) -> Parts<'_> {
        match self {
            Self::Evaluate(value) | Self::Return(Some(value)) => (vec![value], vec![]),
            Self::Block(statements) => (vec![], statements.iter().collect()),
            Self::If { condition, then, otherwise } => (vec![condition], vec![then, otherwise]),
            Self::Loop(repeat) => {
                let (LoopKind::While(head) | LoopKind::DoWhile(head) | LoopKind::ForEach { items: head, .. }) =
                    &repeat.kind;
                (vec![head], vec![&repeat.body])
            }
            Self::Switch(cases) => {
                (cases.iter().flat_map(|case| &case.test).collect(), cases.iter().map(|case| &case.body).collect())
            }
            Self::Labelled { body, .. } | Self::Perhaps(body) => (vec![], vec![body]),
            Self::Break(_) | Self::Return(None) => (vec![], vec![]),
            Self::Throw(throw) => (vec![&throw.value], vec![]),
            Self::Try(attempt) => {
                let handlers = attempt.catches.iter().map(|catch| &catch.body);
                (vec![], [&attempt.body].into_iter().chain(handlers).chain(&attempt.finally).collect())
            }
        }
    }
}

impl Expression {
    fn parts(&self) -> Parts<'_> {
        let expressions: Vec<&Self> = match &self.form {
            Form::Literal(_) | Form::Constant { .. } | Form::EnumConstant(_) => vec![],
            Form::ClassLiteral(_) | Form::Local(_) | Form::This | Form::Verbatim(_) => vec![],
            Form::Field { object, .. } => object.as_deref().into_iter().collect(),
            Form::Length(a) | Form::Unary(_, a) | Form::Cast(a) | Form::InstanceOf(a, _) | Form::NonNull(a) => vec![a],
            Form::Element(a, b) | Form::Binary(_, a, b) | Form::And(a, b) | Form::Or(a, b) => vec![a, b],
            Form::Conditional(a, b, c) => vec![a, b, c],
            Form::Assign(assign) => vec![&assign.target, &assign.value],
            Form::Call(call) => call.receiver.iter().chain(&call.arguments).collect(),
            Form::ArrayOfLength(parts) | Form::ArrayOf(parts) | Form::Unknown { parts, .. } => parts.iter().collect(),
            Form::Lambda(lambda) => return (vec![], vec![&lambda.body]),
            Form::After(statement, value) => return (vec![value], vec![statement]),
        };
        (expressions, vec![])
    }
}
