//! Small random Java classes, each with a chain of calls from `entry` to one target throw.

use fastrand::Rng;

pub const PARAMETERS: &str =
    "int a, int b, long l, char c, byte y, double d, boolean p, String s, Kind k, int[] v, Integer w";
/// Ends the lines of the trace.
pub const MARK: &str = "// frame";

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Int,
    Long,
    Char,
    Byte,
    Double,
    Boolean,
    Text,
    Kind,
    Array,
    Boxed,
}

use Sort::{Array, Boolean, Boxed, Byte, Char, Double, Int, Kind, Long, Text};

/// Those of [`PARAMETERS`].
const SORTS: [Sort; 11] = [Int, Int, Long, Char, Byte, Double, Boolean, Text, Kind, Array, Boxed];

/// How the trace goes on from a method.
#[derive(Clone, Copy)]
enum Goal {
    Call(usize),
    Throw,
}

struct Generator<'a> {
    random: &'a mut Rng,
    variables: Vec<(Sort, String)>,
    names: usize,
    /// The statements that can leave the code around this point.
    jumps: Vec<String>,
    /// Whether loops, unknown calls and `finally` may appear.
    is_wild: bool,
}

/// The members of a class that extends `Case`.
pub fn members(random: &mut Rng) -> String {
    let (frames, is_wild) = (random.usize(1..=3), random.usize(..5) < 2);
    let mut generator = Generator { random, variables: Vec::new(), names: 0, jumps: Vec::new(), is_wild };
    (0..frames).map(|frame| generator.method(frame, frames)).collect()
}

impl Generator<'_> {
    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.random.usize(..choices.len())].to_owned()
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn method(&mut self, frame: usize, frames: usize) -> String {
        let names = PARAMETERS.split(", ").filter_map(|parameter| parameter.split(' ').next_back());
        self.variables = SORTS.into_iter().zip(names.map(String::from)).collect();
        self.variables.extend([(Int, "count".into()), (Boolean, "open".into())]);
        self.jumps = vec!["return;".into(), "throw new IllegalArgumentException();".into()];
        let body = self.block(2, Some(if frame + 1 < frames { Goal::Call(frame + 1) } else { Goal::Throw }));
        format!("void {}({PARAMETERS}) {body}\n", if frame == 0 { "entry".into() } else { format!("step{frame}") })
    }

    fn block(&mut self, depth: usize, goal: Option<Goal>) -> String {
        let scope = self.variables.len();
        let mut text = String::from("{\n");
        for _ in 0..self.random.usize(usize::from(goal.is_none())..=2) {
            text += &self.statement(depth);
        }
        match goal {
            Some(_) if depth > 0 && self.random.usize(..3) == 0 => text += &self.compound(depth - 1, goal),
            Some(Goal::Throw) => text += &format!("if ({}) throw hit(); {MARK}\n", self.condition(2)),
            Some(Goal::Call(next)) => {
                let argument = |sort| if self.random.bool() { self.variable(sort) } else { self.expression(sort, 1) };
                text += &format!("step{next}({}); {MARK}\n", SORTS.map(argument).join(", "));
            }
            None => {}
        }
        self.variables.truncate(scope);
        text + "}\n"
    }

    fn statement(&mut self, depth: usize) -> String {
        let sort = SORTS[self.random.usize(..SORTS.len())];
        let text = match self.random.usize(..12) {
            0..=3 if depth > 0 => self.compound(depth - 1, None),
            4 => {
                let (name, value) = (self.name("n"), self.expression(Int, 2));
                self.variables.push((Int, name.clone()));
                format!("int {name} = {value};")
            }
            5 => format!("{} = {};", self.variable(sort), self.expression(sort, 1)),
            6 => {
                let sort = [Int, Long, Char, Byte][self.random.usize(..4)];
                let operator = self.pick(&["+=", "-=", "*=", "<<=", ">>>=", "^=", "/="]);
                format!("{} {operator} {};", self.variable(sort), self.expression(Int, 1))
            }
            7 | 8 => {
                let jump = self.jumps[self.random.usize(..self.jumps.len())].clone();
                format!("if ({}) {jump}", self.condition(1))
            }
            9 => format!("{}({});", self.pick(&["add", "checkSmall"]), self.expression(Int, 1)),
            10 if self.is_wild => {
                self.pick(&["later(() -> count += 2);", "v[0] = a;", "Arrays.fill(v, 1);", "self.count++;"])
            }
            _ => format!("{}{};", self.variable(Int), self.pick(&["++", "--"])),
        };
        text + "\n"
    }

    fn within(&mut self, jumps: &[&str], write: impl FnOnce(&mut Self) -> String) -> String {
        let (outer_jumps, scope) = (self.jumps.len(), self.variables.len());
        self.jumps.extend(jumps.iter().map(|jump| jump.to_string()));
        let text = write(self);
        self.jumps.truncate(outer_jumps);
        self.variables.truncate(scope);
        text
    }

    fn compound(&mut self, depth: usize, goal: Option<Goal>) -> String {
        let arm = self.random.usize(..3);
        let block =
            move |this: &mut Self, position: usize| this.block(depth, if position == arm { goal } else { None });
        let only_block = move |this: &mut Self| block(this, arm);
        let (label, counter) = (self.name("label"), self.name("i"));
        let leave = format!("break {label};");
        match self.random.usize(..if self.is_wild { 11 } else { 6 }) {
            0 => format!("if ({}) {}", self.condition(1), only_block(self)),
            1 | 2 => {
                let (first, second) = (self.condition(1), self.condition(0));
                format!("if ({first}) {} else if ({second}) {} else {}", block(self, 0), block(self, 1), block(self, 2))
            }
            3 => {
                let (sort, mut labels) = match self.random.usize(..3) {
                    0 => (Int, ["case 0", "case 1, 2", "default"]),
                    1 => (Kind, ["case A", "case B", "default"]),
                    _ => (Text, [r#"case "a""#, r#"case "", "ab""#, "default"]),
                };
                self.random.shuffle(&mut labels);
                let (selector, has_arrows) = (self.variable(sort), self.random.bool());
                self.within(&["break;"], |this| {
                    let arm = |position: usize| {
                        let end = if has_arrows { String::new() } else { this.pick(&["break;", ""]) };
                        format!(
                            "{}{} {}{end}",
                            labels[position],
                            if has_arrows { " ->" } else { ":" },
                            block(this, position)
                        )
                    };
                    format!("switch ({selector}) {{ {} }}\n", [0, 1, 2].map(arm).concat())
                })
            }
            4 => format!("{label}: {}", self.within(&[&leave], only_block)),
            5 | 6 => {
                let caught = self.pick(&["IllegalArgumentException", "RuntimeException", "NullPointerException"]);
                let (body, handler) = (self.block(depth, if arm != 1 { goal } else { None }), block(self, 1));
                format!("try {body} catch ({caught} {}) {handler}", self.name("e"))
            }
            7 => format!("try {} finally {}", self.block(depth, if arm != 1 { goal } else { None }), block(self, 1)),
            8 => {
                let (limit, next) = (self.expression(Int, 0), format!("continue {label};"));
                let body = self.within(&["break;", "continue;", &leave, &next], only_block);
                format!("{label}: for (int {counter} = 0; {counter} < ({limit} & 3); {counter}++) {body}")
            }
            9 => self.within(&["break;", "continue;", &leave], |this| {
                this.variables.push((Int, counter.clone()));
                format!("{label}: for (int {counter} : v) {}", only_block(this))
            }),
            _ => {
                let (body, test) = (self.within(&["break;", "continue;"], only_block), self.condition(0));
                format!("int {counter} = 0; do {body} while (++{counter} < 3 && {test});\n")
            }
        }
    }

    fn variable(&mut self, sort: Sort) -> String {
        let names: Vec<&String> =
            self.variables.iter().filter(|(each, _)| *each == sort).map(|(_, name)| name).collect();
        names[self.random.usize(..names.len())].clone()
    }

    fn number(&mut self, depth: usize) -> String {
        let sort = [Int, Int, Int, Int, Long, Char, Byte, Double][self.random.usize(..8)];
        self.expression(sort, depth)
    }

    fn condition(&mut self, depth: usize) -> String {
        match self.random.usize(..if depth == 0 { 7 } else { 12 }) {
            0..=3 => {
                let sort = [Int, Int, Int, Long, Char, Byte, Double][self.random.usize(..7)];
                let left = if depth == 0 { self.variable(sort) } else { self.expression(sort, depth) };
                format!("({left} {} {})", self.pick(&["<", "<=", ">", ">=", "==", "!="]), self.number(0))
            }
            4 => self.variable(Boolean),
            5 => self.pick(&["(s == null)", "s.isEmpty()", r#""a".equals(s)"#, r#"s.startsWith("a")"#, "(v != null)"]),
            6 => self.pick(&[
                "(k == Kind.A)",
                "(k != Kind.C)",
                "isOpen()",
                "Double.isNaN(d)",
                "(w == null)",
                "isSmall(b)",
            ]),
            7 => format!("!{}", self.condition(depth - 1)),
            8..=10 => {
                let operator = self.pick(&["&&", "&&", "||", "||", "^", "==", "&", "|"]);
                format!("({} {operator} {})", self.condition(depth - 1), self.condition(depth - 1))
            }
            _ => format!("({} ? {} : {})", self.condition(0), self.condition(depth - 1), self.condition(depth - 1)),
        }
    }

    fn expression(&mut self, sort: Sort, depth: usize) -> String {
        let choice = self.random.usize(..if depth == 0 { 3 } else { 10 });
        let inner = depth.saturating_sub(1);
        match (sort, choice) {
            (Boolean, _) => self.condition(depth),
            (_, 0 | 1) => self.variable(sort),
            (_, 3) => format!("({} ? {} : {})", self.condition(0), self.variable(sort), self.expression(sort, inner)),
            (Int | Long | Char | Byte | Double, 4) => {
                let name = [(Int, "int"), (Long, "long"), (Char, "char"), (Byte, "byte"), (Double, "float")];
                format!("(({}) {})", name.iter().find(|(each, _)| *each == sort).unwrap().1, self.number(inner))
            }
            (Int | Long, 5..=7) => {
                let operator = self.pick(&["+", "+", "-", "-", "*", "/", "%", "<<", ">>", ">>>", "&", "|", "^"]);
                let right = [Int, Int, sort, Char, Byte][self.random.usize(..5)];
                format!("({} {operator} {})", self.expression(sort, inner), self.expression(right, inner))
            }
            (Double, 5..=7) => {
                format!("({} {} {})", self.variable(sort), self.pick(&["+", "-", "*", "/"]), self.number(inner))
            }
            (Int | Long, 8) => format!("({}{})", self.pick(&["-", "~"]), self.expression(sort, inner)),
            (Int, 9) => self.pick(&[
                "s.length()",
                "v.length",
                "v[b]",
                "(w + 0)",
                "(a++)",
                "Math.abs(a)",
                "clamp(b)",
                "s.indexOf(c)",
            ]),
            (Int, _) => self.pick(&["0", "1", "2", "(-1)", "3", "33", "LIMIT", "Integer.MAX_VALUE"]),
            (Long, _) => self.pick(&["0L", "2L", "4294967296L", "Long.MIN_VALUE"]),
            (Char, _) => self.pick(&["'a'", r"'\n'", r"'\uffff'"]),
            (Byte, _) => self.pick(&["((byte) 1)", "((byte) 200)"]),
            (Double, _) => self.pick(&["0.0", "1.5", "2.5f", "(-0.0)", "Double.NaN"]),
            (Text, _) => self.pick(&[r#""""#, r#""ab""#, "s", "(s + a)", "null"]),
            (Kind, _) => self.pick(&["Kind.A", "Kind.C", "k"]),
            (Array, _) => self.pick(&["v", "v", "new int[] {a, b}"]),
            (Boxed, _) => self.pick(&["w", "((Integer) a)"]),
        }
    }
}
