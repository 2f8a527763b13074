package throwline.inline.tool;

import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import throwline.inline.tool.Unit.Span;

/** An inline test as a method: it sets what is given, runs a copy of the statement, and checks. */
final class TestCopy {
    /** @param statement where it starts */
    record Test(String file, int statement, boolean isCondition, List<Pair> givens, List<Pair> checks) {}

    /**
     * The arguments of a {@code given} or of a check.
     *
     * @param code stands in for a value that has no {@code span}
     * @param stored its position among the values from files, if it is one
     */
    record Pair(Span subject, Span value, String code, Integer stored) {}

    /** Either the {@code problem} or all else is null. */
    record Copy(String problem, Copier.Home home, String body, String receiver) {}

    private final Unit unit;
    private final Test test;
    private final Code code;
    private final Keys keys;
    private final Copier copier;

    private TestCopy(Unit unit, Test test, StatementTree statement) {
        this.unit = unit;
        this.test = test;
        code = Code.of(unit, statement, test.isCondition());
        keys = new Keys(code);
        copier = new Copier(code);
    }

    static Copy of(Unit unit, Test test) {
        List<Pair> pairs = new ArrayList<>(test.givens());
        pairs.addAll(test.checks());
        boolean isReadAlike = pairs.stream().allMatch(pair -> unit.expressionAt(pair.subject()) != null && (pair.value() == null || unit.expressionAt(pair.value()) != null));
        return unit.statements.stream().filter(statement -> isReadAlike && unit.span(statement).start() == test.statement()).findFirst()
                .map(statement -> new TestCopy(unit, test, statement).copy())
                .orElse(new Copy("javac does not find its statement or its arguments", null, null, null));
    }

    private Copy copy() {
        Set<String> given = test.givens().stream().map(this::key).filter(Objects::nonNull).collect(Collectors.toSet());
        given.removeAll(given.stream().filter(key -> Keys.isInside(key, given)).toList());
        List<Tree> arguments = new ArrayList<>();
        test.givens().forEach(pair -> arguments.addAll(given.contains(key(pair)) ? List.of() : List.of(subject(pair))));
        test.givens().stream().filter(pair -> pair.value() != null).forEach(pair -> arguments.add(unit.expressionAt(pair.value())));
        List<Tree> checked = new ArrayList<>(test.checks().stream().map(this::subject).toList());
        test.checks().stream().filter(pair -> pair.value() != null).forEach(pair -> checked.add(unit.expressionAt(pair.value())));
        List<Tree> all = new ArrayList<>(arguments);
        all.addAll(code.trees());
        all.addAll(checked);
        for (Tree tree : new Code(unit, code.statement(), all, false).descendants()) {
            keys.declare(tree);
            if (tree instanceof MethodInvocationTree && checked.stream().anyMatch(check -> holds(check, tree)) && Kinds.isOfLibrary(unit.element(tree), "group")) {
                copier.replace(tree, Copier.GROUP);
            }
        }

        Uses assignments = Uses.given(unit, keys, given, given);
        assignments.scan(code.trees(), null);
        Set<String> variables = new HashSet<>(given);
        assignments.all.forEach((key, use) -> variables.addAll(use.isAssigned ? List.of(key) : List.of()));
        Uses uses = Uses.given(unit, keys, variables, given);
        uses.scan(all, null);
        copier.replaceAll(uses);

        StringBuilder body = new StringBuilder();
        for (String key : uses.all.keySet().stream().filter(key -> !given.contains(key)).toList()) {
            Uses.Use use = uses.all.get(key);
            if (use.isInput) {
                String name = use.trees.isEmpty() ? "a member of this" : unit.text(use.trees.get(0));
                return new Copy("it does not give " + name + ", which is read", null, null, null);
            }
            body.append(copier.blank(key, use.trees.get(0)));
        }
        String receiver = addGivens(given, body);
        body.append(copier.running(copier.text(code.start(), code.end())));
        for (int i = 0; i < test.checks().size(); i++) {
            Pair check = test.checks().get(i);
            body.append("\nthrowline.inline.probe.Checks.equal(" + i + ", " + copier.text(subject(check)) + ", " + value(check, "Object") + ");");
        }
        return new Copy(null, copier.home(receiver != null), body + "\nreturn null;", receiver);
    }

    /** Returns the expression that is given for {@code this}, if any. */
    private String addGivens(Set<String> given, StringBuilder body) {
        String receiver = null;
        Set<String> declared = new HashSet<>();
        for (Pair pair : test.givens()) {
            String type = TypeNames.of(copier.type(subject(pair)));
            // given takes any object, so a list of strings will do for a list of T.
            String cast = TypeNames.isImmutable(copier.type(subject(pair))) ? "" : "(" + type + ") (Object) ";
            String value = cast + "(" + value(pair, type) + ")";
            if (Keys.THIS.equals(key(pair))) {
                receiver = value(pair, "Object");
            } else if (given.contains(key(pair))) {
                body.append((declared.add(key(pair)) ? type + " " : "") + copier.variable(key(pair)) + " = " + value + ";\n");
            } else {
                body.append(copier.text(subject(pair)) + " = " + value + ";\n");
            }
        }
        return receiver;
    }

    private boolean holds(Tree outer, Tree inner) {
        return unit.file.start(outer) <= unit.file.start(inner) && unit.file.end(inner) <= unit.file.end(outer);
    }

    private Tree subject(Pair pair) {
        return unit.expressionAt(pair.subject());
    }

    private String key(Pair pair) {
        return keys.of(subject(pair));
    }

    private String value(Pair pair, String type) {
        if (pair.stored() != null) {
            return "(" + type + ") $in[" + pair.stored() + "]";
        }
        return pair.value() == null ? pair.code() : copier.text(unit.expressionAt(pair.value()));
    }
}
