package throwline.inline.tool;

import com.sun.source.tree.ArrayAccessTree;
import com.sun.source.tree.AssignmentTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.UnaryTree;
import com.sun.source.util.TreeScanner;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.NestingKind;
import javax.lang.model.element.TypeElement;

/** What code reads and assigns of the world around it, in the order in which it runs. */
final class Uses extends TreeScanner<Void, Void> {
    /** By key. {@code this} has no trees. */
    final Map<String, Use> all = new LinkedHashMap<>();
    /** The keys of the arrays whose elements it assigns. */
    final Set<String> filledArrays = new HashSet<>();

    private final Unit unit;
    private final Keys keys;
    private final BiPredicate<Tree, String> isWhole;
    private final Set<String> wholes;

    static final class Use {
        final List<Tree> trees = new ArrayList<>();
        /** It is read before anything is assigned to it. */
        boolean isInput;
        boolean isAssigned;
    }

    /**
     * @param isWhole says of a tree with its key whether it is one thing, or is to be looked into
     * @param wholes the keys of objects that are given with all their fields
     */
    private Uses(Unit unit, Keys keys, BiPredicate<Tree, String> isWhole, Set<String> wholes) {
        this.unit = unit;
        this.keys = keys;
        this.isWhole = isWhole;
        this.wholes = wholes;
    }

    /** Of the {@code variables}, and of any local that is none of them. */
    static Uses given(Unit unit, Keys keys, Set<String> variables, Set<String> wholes) {
        return new Uses(unit, keys, (tree, key) -> variables.contains(key) || key.matches("[^.#]*"), wholes);
    }

    /** The smallest inputs that leave the statement all its own work: fields, and the getters of classes outside the JDK. */
    static Uses smallest(Code code, Keys keys) {
        Unit unit = code.unit();
        Uses uses = new Uses(unit, keys, (tree, key) -> {
            for (Tree link = tree; link != null && keys.of(link) != null && !Keys.isThis(link); link = Keys.owner(link)) {
                Element element = unit.element(link);
                boolean isStatic = element.getModifiers().contains(Modifier.STATIC);
                if (isStatic && element.getModifiers().contains(Modifier.FINAL) || link instanceof MethodInvocationTree && !isGetter(unit, link)) {
                    return false;
                }
            }
            return true;
        }, Set.of());
        uses.scan(code.trees(), null);
        return uses;
    }

    private static boolean isGetter(Unit unit, Tree call) {
        ExecutableElement method = (ExecutableElement) unit.element(call);
        return !Kinds.name(method).matches("javax?\\..*") && method.getTypeParameters().isEmpty()
                && !String.valueOf(method.getReturnType()).startsWith("java.util.stream.") && !(unit.parent(call) instanceof ExpressionStatementTree);
    }

    @Override
    public Void scan(Tree tree, Void unused) {
        if (tree == null) {
            return null;
        } else if (tree instanceof AssignmentTree assignment) {
            assign(assignment.getVariable(), assignment.getExpression(), false);
        } else if (tree instanceof CompoundAssignmentTree assignment) {
            assign(assignment.getVariable(), assignment.getExpression(), true);
        } else if (tree instanceof UnaryTree unary && tree.getKind().name().endsWith("CREMENT")) {
            assign(unary.getExpression(), null, true);
        } else if (Keys.isThis(tree)) {
            read(Keys.THIS, null);
        } else if (keys.of(tree) != null && isWhole.test(tree, keys.of(tree))) {
            read(keys.of(tree), tree);
        } else {
            if (needsThis(tree)) {
                read(Keys.THIS, null);
            }
            super.scan(tree, unused);
        }
        return null;
    }

    private void assign(Tree variable, Tree value, boolean isAlsoRead) {
        String key = keys.of(variable);
        if (key == null || key.contains("()") || Keys.isInside(key, wholes)) {
            Tree array = variable;
            while (array instanceof ArrayAccessTree access) {
                array = access.getExpression();
            }
            filledArrays.add(String.valueOf(keys.of(array instanceof MemberSelectTree select && array == variable ? select.getExpression() : array)));
            scan(variable instanceof MemberSelectTree select ? select.getExpression() : variable, null);
            scan(value, null);
            return;
        }
        if (isAlsoRead) {
            read(key, null);
        }
        scan(value, null);
        Use use = all.computeIfAbsent(key, unused -> new Use());
        use.isAssigned = true;
        use.trees.add(variable);
    }

    private void read(String key, Tree tree) {
        Use use = all.computeIfAbsent(key, unused -> new Use());
        use.isInput |= !use.isAssigned;
        if (tree != null) {
            use.trees.add(tree);
        }
    }

    /** A member without a receiver, or a new object of an inner class. */
    private boolean needsThis(Tree tree) {
        if (tree instanceof NewClassTree creation) {
            return creation.getEnclosingExpression() == null && unit.element(creation.getIdentifier()) instanceof TypeElement type
                    && type.getNestingKind() == NestingKind.MEMBER && !type.getModifiers().contains(Modifier.STATIC);
        }
        Element element = tree instanceof IdentifierTree ? unit.element(tree) : null;
        return element != null && (element.getKind() == ElementKind.FIELD || element.getKind() == ElementKind.METHOD)
                && !element.getModifiers().contains(Modifier.STATIC);
    }
}
