package throwline.inline.tool;

import com.sun.source.tree.BindingPatternTree;
import com.sun.source.tree.BlockTree;
import com.sun.source.tree.CaseTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.ForLoopTree;
import com.sun.source.tree.IfTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import javax.lang.model.element.Modifier;
import throwline.inline.tool.Unit.Span;

/** Finds a file's target statements, each with its inputs, its outputs, its copy and its mutants. */
final class Targets {
    /** A sample keeps a bit for each. */
    private static final int MAX_INPUTS = 32;

    /**
     * @param span the whole statement, of which {@code code} is the condition if it is an {@code if}
     * @param before the start of a copy's body, up to the statement
     * @param after the rest of that body
     * @param obstacle why it cannot have a test; null if it can
     * @param texts the constant strings and chars in it
     */
    record Target(
            String file, Set<String> kinds, int line, int lastLine, int blockEndLine, Span span, Span code, boolean isCondition,
            boolean isInBlock, String obstacle, List<Input> inputs, List<Output> outputs, Copier.Home home, String before, String copy,
            String after, List<Mutant> mutants, List<String> texts) {}

    /**
     * @param read an expression that gives it before the statement and cannot fail
     * @param calls where the statement computes it, if it is a call
     */
    record Input(String text, String type, String read, List<Span> calls) {}

    /** @param input its position among the inputs, if it is one that the statement may change without assigning it */
    record Output(String text, Integer input) {}

    /** {@code text} takes the place of {@code span} in the source. */
    record Mutant(Span span, String text, String copy) {}

    private final Code code;
    private final Unit unit;
    private final Copier copier;
    private final List<Input> inputs = new ArrayList<>();
    private final List<Output> outputs = new ArrayList<>();
    private final StringBuilder before = new StringBuilder();
    private final StringJoiner results = new StringJoiner(", ", "\nreturn new Object[] {", "};");

    private Targets(Code code) {
        this.code = code;
        unit = code.unit();
        copier = new Copier(code);
    }

    static List<Target> of(Unit unit) {
        List<Target> targets = new ArrayList<>();
        for (StatementTree statement : unit.statements) {
            Tree parent = unit.parent(statement);
            boolean isHeader = parent instanceof ForLoopTree loop && loop.getStatement() != statement;
            boolean isLocal = statement instanceof VariableTree && (parent instanceof BlockTree || parent instanceof CaseTree);
            if (statement instanceof IfTree || isLocal || statement instanceof ExpressionStatementTree && !isHeader) {
                Code code = Code.of(unit, statement, statement instanceof IfTree);
                if ((!isLocal || code.trees().get(0) == statement) && !Kinds.of(code).isEmpty() && !callsConstructor(statement)) {
                    targets.add(new Targets(code).describe());
                }
            }
        }
        return targets;
    }

    /** Nothing may stand before {@code this(...)} or {@code super(...)}. */
    private static boolean callsConstructor(StatementTree statement) {
        return statement instanceof ExpressionStatementTree step && step.getExpression() instanceof MethodInvocationTree call
                && Keys.isThis(call.getMethodSelect());
    }

    private Target describe() {
        Keys keys = new Keys(code);
        Uses smallest = Uses.smallest(code, keys);
        Set<String> wholes = new LinkedHashSet<>(smallest.all.keySet());
        wholes.removeIf(key -> !smallest.all.get(key).isInput);
        wholes.removeAll(wholes.stream().filter(key -> Keys.isInside(key, wholes)).toList());
        Set<String> variables = new LinkedHashSet<>(smallest.all.keySet());
        variables.removeIf(key -> Keys.isInside(key, wholes));
        Uses uses = Uses.given(unit, keys, variables, wholes);
        uses.scan(code.trees(), null);
        copier.replaceAll(uses);

        List<String> inputKeys = addInputs(uses);
        if (code.isCondition()) {
            addOutput("group()", null, Copier.GROUP);
        } else {
            addOutputs(smallest, uses, inputKeys);
        }
        Tree parent = unit.parent(code.statement());
        boolean isInBlock = parent instanceof BlockTree || parent instanceof CaseTree branch && branch.getStatements() != null;
        Span own = unit.span(code.start(), code.end());
        return new Target(
                unit.file.path().toString(), Kinds.of(code), unit.file.startLine(code.statement()), unit.file.endLine(code.last()),
                unit.file.endLine(isInBlock ? parent : code.statement()), code.isCondition() ? unit.span(code.statement()) : own, own,
                code.isCondition(), isInBlock, obstacle(), inputs, outputs, copier.home(uses.all.containsKey(Keys.THIS)), before.toString(),
                copier.running(copier.text(code.start(), code.end())), results.toString(), mutants(), texts());
    }

    private List<String> addInputs(Uses uses) {
        List<String> inputKeys = new ArrayList<>();
        uses.all.forEach((key, use) -> {
            if (key.equals(Keys.THIS)) {
                inputs.add(new Input(key, "java.lang.Object", key, List.of()));
            } else if (use.isInput) {
                Tree tree = use.trees.get(0);
                String type = TypeNames.of(copier.type(tree));
                before.append(type + " " + copier.variable(key) + " = (" + type + ") $in[" + inputs.size() + "];\n");
                List<Span> calls = key.contains("()") ? use.trees.stream().map(unit::span).toList() : List.of();
                inputs.add(new Input(oneLine(tree), type, calls.isEmpty() ? safeRead(tree) : "null", calls));
            } else {
                before.append(copier.blank(key, use.trees.get(0)));
                return;
            }
            inputKeys.add(key);
        });
        return inputKeys;
    }

    /** What it assigns. If that is nothing, its work is in the objects that it was given. */
    private void addOutputs(Uses smallest, Uses uses, List<String> inputKeys) {
        for (Tree tree : code.trees()) {
            if (tree instanceof VariableTree declared && declared.getInitializer() != null) {
                addOutput(declared.getName().toString(), null, declared.getName().toString());
            }
        }
        smallest.all.values().stream().filter(use -> use.isAssigned).map(use -> use.trees.get(0))
                .forEach(tree -> addOutput(oneLine(tree), null, copier.text(tree)));
        boolean assignsNothing = outputs.isEmpty() && smallest.filledArrays.isEmpty();
        for (String key : inputKeys) {
            Uses.Use use = uses.all.get(key);
            boolean isThis = key.equals(Keys.THIS);
            boolean isFilled = smallest.filledArrays.stream().anyMatch(array -> array.equals(key) || Keys.isInside(array, List.of(key)));
            if ((assignsNothing || isFilled) && !use.isAssigned && (isThis || !TypeNames.isImmutable(copier.type(use.trees.get(0))))) {
                Input input = inputs.get(inputKeys.indexOf(key));
                addOutput(input.text(), inputKeys.indexOf(key), isThis ? key : copier.variable(key));
            }
        }
    }

    private void addOutput(String text, Integer input, String copy) {
        outputs.add(new Output(text, input));
        results.add(copy);
    }

    private String oneLine(Tree tree) {
        return unit.text(tree).replaceAll("(?s)/\\*.*?\\*/|//[^\\r\\n]*|\\s", "");
    }

    /** {@code a.b} may be one that the statement reads only if {@code a} is not null. */
    private String safeRead(Tree tree) {
        String read = oneLine(tree);
        for (Tree link = tree; Keys.owner(link) != null; link = Keys.owner(link)) {
            if (unit.element(link).getModifiers().contains(Modifier.STATIC) || Keys.isThis(Keys.owner(link))) {
                break;
            }
            read = oneLine(Keys.owner(link)) + " == null ? null : " + (link == tree ? "(Object) " : "") + read;
        }
        return read;
    }

    private String obstacle() {
        List<Tree> all = code.descendants();
        if (all.stream().anyMatch(ClassTree.class::isInstance)) {
            return "it declares a class";
        } else if (code.isCondition() && all.stream().anyMatch(BindingPatternTree.class::isInstance)) {
            return "its condition declares a variable";
        } else if (inputs.size() > MAX_INPUTS) {
            return "it has more than " + MAX_INPUTS + " inputs";
        }
        return outputs.isEmpty() ? "it assigns nothing, and is given no object that it could change" : null;
    }

    private List<String> texts() {
        return code.descendants().stream().map(unit::constant).filter(value -> value instanceof String || value instanceof Character)
                .map(Object::toString).filter(StandardCharsets.UTF_8.newEncoder()::canEncode).distinct().toList();
    }

    private List<Mutant> mutants() {
        return Mutants.of(code, copier).stream().map(mutant -> {
            Tree tree = mutant.tree();
            String copy = copier.text(code.start(), unit.file.start(tree)) + mutant.text().apply(copier::text) + copier.text(unit.file.end(tree), code.end());
            return new Mutant(unit.span(tree), mutant.text().apply(unit::text), copier.running(copy));
        }).toList();
    }
}
