//! Terms as SMT-LIB, with Java's semantics.
//!
//! ```java
//! x + 1 < x        // bit-vectors: true for Integer.MAX_VALUE
//! 1 << n           // the distance is masked to five bits
//! (int) d          // NaN gives 0, and large values saturate
//! s.equals("ab")   // the same text, so s.length() is 2
//! ```
//!
//! A reference is a number, zero for null. A string's `text` is a number too, with a length and
//! characters; z3's theory of sequences is slower and gives up more often. Whatever has no rule
//! here is a free variable, so the formula has a model for every execution and `unsat` is a proof.

use crate::guard::execution::library::is_collection;
use crate::guard::logic::is_never_null;
use std::collections::HashMap;
use throwline_core::index::Index;
use throwline_core::java::{Operator, Type, UnaryOperator, Value};
use throwline_core::term::{Kind, Term};

const WORD: &str = "(_ BitVec 32)";
const ZERO: &str = "(_ bv0 32)";
/// Longer literals keep only their length.
const MAX_SPELT_CHARACTERS: usize = 16;

pub fn assertions(index: &Index, conditions: &[&Term]) -> String {
    let mut encoder = Encoder { index, script: String::new(), names: HashMap::new(), objects: HashMap::new() };
    for function in ["text", "length", "size"] {
        encoder.script += &format!("(declare-fun {function} ({WORD}) {WORD})");
    }
    encoder.script += &format!("(declare-fun character ({WORD} {WORD}) (_ BitVec 16))");
    for condition in conditions {
        let formula = encoder.term(condition);
        encoder.assert(&formula);
    }
    encoder.script
}

struct Encoder<'a> {
    index: &'a Index,
    script: String,
    names: HashMap<Term, String>,
    /// The numbers of string literals, class literals and enum constants.
    objects: HashMap<(Type, String), usize>,
}

fn sort(ty: &Type) -> String {
    match (ty, ty.bits()) {
        (Type::Boolean, _) => "Bool".into(),
        (Type::Float, _) => "Float32".into(),
        (Type::Double, _) => "Float64".into(),
        (_, bits) => format!("(_ BitVec {})", bits.unwrap_or(32)),
    }
}

fn bits(value: i64, width: u32) -> String {
    format!("(_ bv{} {width})", value as u64 & (u64::MAX >> (64 - width)))
}

fn to_floating(ty: &Type) -> &'static str {
    if *ty == Type::Float { "(_ to_fp 8 24)" } else { "(_ to_fp 11 53)" }
}

fn floating(value: f64, ty: &Type) -> String {
    let raw =
        if *ty == Type::Float { bits((value as f32).to_bits().into(), 32) } else { bits(value.to_bits() as i64, 64) };
    format!("({} {raw})", to_floating(ty))
}

fn resize(value: &str, from: &Type, width: u32) -> String {
    match from.bits().unwrap_or(width) {
        current if current >= width => format!("((_ extract {} 0) {value})", width - 1),
        current if *from == Type::Char => format!("((_ zero_extend {}) {value})", width - current),
        current => format!("((_ sign_extend {}) {value})", width - current),
    }
}

impl Encoder<'_> {
    fn assert(&mut self, formula: &str) {
        self.script += &format!("(assert {formula})");
    }

    fn term(&mut self, term: &Term) -> String {
        if let Some(name) = self.names.get(term) {
            return name.clone();
        }
        let definition = self.definition(term);
        let name = format!("t{}", self.names.len());
        self.names.insert(term.clone(), name.clone());
        match definition {
            Some(formula) => self.script += &format!("(define-fun {name} () {} {formula})", sort(term.ty())),
            None => {
                self.script += &format!("(declare-const {name} {})", sort(term.ty()));
                self.constrain(term, &name);
            }
        }
        name
    }

    fn apply<'t>(&mut self, function: &str, operands: impl IntoIterator<Item = &'t Term>) -> String {
        let operands: Vec<String> = operands.into_iter().map(|operand| self.term(operand)).collect();
        format!("({function} {})", operands.join(" "))
    }

    fn definition(&mut self, term: &Term) -> Option<String> {
        let ty = term.ty();
        Some(match term.kind() {
            Kind::Literal(value) | Kind::Constant { value, .. } => self.literal(value, ty)?,
            Kind::EnumConstant(name) => self.object(ty, name),
            Kind::ClassLiteral(class) => self.object(ty, &format!("{class:?}")),
            Kind::Length(array) => self.count("size", array),
            Kind::Unary(UnaryOperator::Not, operand) => self.apply("not", [operand]),
            Kind::Unary(UnaryOperator::Complement, operand) => self.apply("bvnot", [operand]),
            Kind::Unary(_, operand) => self.apply(if ty.is_floating() { "fp.neg" } else { "bvneg" }, [operand]),
            Kind::Binary(..) if ty.is_reference() => return None,
            Kind::Binary(operator, left, right) => self.binary(*operator, left, right)?,
            Kind::And(parts) => self.apply("and", parts),
            Kind::Or(parts) => self.apply("or", parts),
            Kind::Conditional(test, then, otherwise) => self.apply("ite", [test, then, otherwise]),
            Kind::Cast(operand) => self.cast(operand, ty)?,
            Kind::Call { owner, name, receiver, arguments } => self.call(owner, name, receiver.as_ref(), arguments)?,
            _ => return None,
        })
    }

    /// What holds of a term that has no definition.
    fn constrain(&mut self, term: &Term, name: &str) {
        let ty = term.ty();
        if ty.is_reference() && is_never_null(term) {
            self.assert(&format!("(distinct {name} {ZERO})"));
        }
        if let Some(constants) = ty.class_name().and_then(|class| self.index.enums.get(class)) {
            let is_one: String =
                constants.iter().map(|each| format!(" (= {name} {})", self.object(ty, each))).collect();
            self.assert(&format!("(or (= {name} {ZERO}){is_one})"));
        }
        let fact = match term.kind() {
            Kind::InstanceOf(operand, _) => format!("(=> {name} (distinct {} {ZERO}))", self.term(operand)),
            Kind::Call { owner, name: method, receiver: Some(text), arguments } if owner.is_string() => {
                match (method.as_str(), arguments.as_slice()) {
                    ("startsWith" | "endsWith" | "contains", [part]) if part.ty().is_string() => {
                        format!("(=> {name} (bvsge {} {}))", self.length(text), self.length(part))
                    }
                    ("indexOf" | "lastIndexOf", _) => {
                        format!("(and (bvsge {name} {}) (bvsle {name} {}))", bits(-1, 32), self.length(text))
                    }
                    _ => return,
                }
            }
            _ => return,
        };
        self.assert(&fact);
    }

    fn object(&mut self, ty: &Type, name: &str) -> String {
        let next = self.objects.len() + 1;
        bits(*self.objects.entry((ty.clone(), name.to_owned())).or_insert(next) as i64, 32)
    }

    fn literal(&mut self, value: &Value, ty: &Type) -> Option<String> {
        Some(match value {
            Value::Null => ZERO.into(),
            Value::Boolean(flag) => flag.to_string(),
            Value::Integer(number) => bits(*number, ty.bits()?),
            Value::Floating(raw) => floating(f64::from_bits(*raw), ty),
            Value::Text(text) => {
                let id = self.object(&Type::string(), text);
                let units: Vec<u16> = text.encode_utf16().collect();
                self.assert(&format!("(and (= (text {id}) {id}) (= (length {id}) {}))", bits(units.len() as i64, 32)));
                for (position, unit) in (0..).zip(units.into_iter().take(MAX_SPELT_CHARACTERS)) {
                    self.assert(&format!("(= (character {id} {}) {})", bits(position, 32), bits(unit.into(), 16)));
                }
                id
            }
        })
    }

    fn count(&mut self, function: &str, container: &Term) -> String {
        let count = self.apply(function, [container]);
        self.assert(&format!("(bvsge {count} {ZERO})"));
        count
    }

    fn length(&mut self, string: &Term) -> String {
        let (text, empty) = (self.apply("text", [string]), self.object(&Type::string(), ""));
        let length = format!("(length {text})");
        self.assert(&format!("(and (bvsge {length} {ZERO}) (= (= {length} {ZERO}) (= {text} {empty})))"));
        length
    }

    fn binary(&mut self, operator: Operator, left: &Term, right: &Term) -> Option<String> {
        let ty = left.ty();
        let function = match (operator, ty.is_floating()) {
            (Operator::Equal, true) => "fp.eq",
            (Operator::NotEqual, true) => return Some(format!("(not {})", self.apply("fp.eq", [left, right]))),
            (Operator::Less, true) => "fp.lt",
            (Operator::LessOrEqual, true) => "fp.leq",
            (Operator::Greater, true) => "fp.gt",
            (Operator::GreaterOrEqual, true) => "fp.geq",
            // The circuits of floating-point arithmetic cost far more than they simplify.
            (_, true) => return None,
            (Operator::Equal, _) => "=",
            (Operator::NotEqual, _) => "distinct",
            (Operator::Less, _) => "bvslt",
            (Operator::LessOrEqual, _) => "bvsle",
            (Operator::Greater, _) => "bvsgt",
            (Operator::GreaterOrEqual, _) => "bvsge",
            (Operator::Add, _) => "bvadd",
            (Operator::Subtract, _) => "bvsub",
            (Operator::Multiply, _) => "bvmul",
            (Operator::Divide, _) => "bvsdiv",
            (Operator::Remainder, _) => "bvsrem",
            (Operator::ShiftLeft, _) => "bvshl",
            (Operator::ShiftRight, _) => "bvashr",
            (Operator::ShiftRightUnsigned, _) => "bvlshr",
            (Operator::BitAnd, _) => "bvand",
            (Operator::BitOr, _) => "bvor",
            (Operator::BitXor, _) => "bvxor",
        };
        if !operator.is_shift() {
            return Some(self.apply(function, [left, right]));
        }
        let width = ty.bits()?;
        let distance = resize(&self.term(right), right.ty(), width);
        Some(format!("({function} {} (bvand {distance} {}))", self.term(left), bits(i64::from(width) - 1, width)))
    }

    fn cast(&mut self, operand: &Term, to: &Type) -> Option<String> {
        let from = operand.ty();
        if from.is_reference() != to.is_reference() {
            return None;
        }
        let value = self.term(operand);
        Some(match (from.is_floating(), to.bits()) {
            _ if to.is_reference() => value,
            (false, Some(width)) => resize(&value, from, width),
            (false, None) => format!("({} RNE {})", to_floating(to), resize(&value, from, from.bits()?.max(32))),
            (true, None) => format!("({} RNE {value})", to_floating(to)),
            (true, Some(width)) => {
                let (via, wide) = if width == 64 { (Type::Long, 64) } else { (Type::Int, 32) };
                let (limit, least) = (2_f64.powi(wide as i32 - 1), i64::MIN >> (64 - wide));
                let saturated = format!(
                    "(ite (fp.isNaN {value}) {} (ite (fp.geq {value} {}) {} (ite (fp.leq {value} {}) {} ((_ fp.to_sbv {wide}) RTZ {value}))))",
                    bits(0, wide),
                    floating(limit, from),
                    bits(!least, wide),
                    floating(-limit, from),
                    bits(least, wide),
                );
                resize(&saturated, &via, width)
            }
        })
    }

    fn call(&mut self, owner: &Type, name: &str, receiver: Option<&Term>, arguments: &[Term]) -> Option<String> {
        Some(match (owner.class_name()?, name, receiver, arguments) {
            ("java.lang.String", "length", Some(string), []) => self.length(string),
            ("java.lang.String", "isEmpty", Some(string), []) => format!("(= {} {ZERO})", self.length(string)),
            ("java.lang.String", "charAt", Some(string), [index]) => {
                format!("(character {} {})", self.apply("text", [string]), self.term(index))
            }
            ("java.lang.String", "equals", Some(string), [other]) if other.ty().is_string() => {
                let (text, other_text) = (self.apply("text", [string]), self.apply("text", [other]));
                format!("(and (distinct {} {ZERO}) (= {text} {other_text}))", self.term(other))
            }
            (_, "size", Some(items), []) if is_collection(owner) => self.count("size", items),
            (_, "isEmpty", Some(items), []) if is_collection(owner) => {
                format!("(= {} {ZERO})", self.count("size", items))
            }
            ("java.lang.Double" | "java.lang.Float", "isNaN", None, [value]) => self.apply("fp.isNaN", [value]),
            ("java.lang.Double" | "java.lang.Float", "isInfinite", None, [value]) => {
                self.apply("fp.isInfinite", [value])
            }
            ("java.lang.Math", "abs", None, [value]) => match (value.ty().bits(), self.term(value)) {
                (Some(width), value) => format!("(ite (bvslt {value} {}) (bvneg {value}) {value})", bits(0, width)),
                (None, value) => format!("(fp.abs {value})"),
            },
            ("java.lang.Math", "min" | "max", None, [a, b]) if a.ty().bits().is_some() => {
                let is_first = self.apply(if name == "min" { "bvslt" } else { "bvsgt" }, [a, b]);
                format!("(ite {is_first} {} {})", self.term(a), self.term(b))
            }
            _ => return None,
        })
    }
}
