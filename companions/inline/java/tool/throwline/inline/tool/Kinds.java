package throwline.inline.tool;

import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.BlockTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompoundAssignmentTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TypeCastTree;
import com.sun.source.tree.UnaryTree;
import com.sun.source.util.TreeScanner;
import java.util.Set;
import java.util.TreeSet;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;

/** What makes a statement a target, by resolved types: a project's own {@code find}, or {@code &} on booleans, does not. */
final class Kinds extends TreeScanner<Void, Void> {
    private static final String REGEX = "java\\.util\\.regex\\.\\w+#(matches|find|group|lookingAt|split|replace(All|First))"
            + "|java\\.lang\\.String#(matches|replace(All|First))";
    private static final String STRING = "java\\.lang\\.(Abstract)?String(Builder|Buffer)?#(split|substring|(i|lastI)ndexOf|formatted|replace)";
    private static final String BIT = "(AND|OR|XOR|.*_SHIFT)(_ASSIGNMENT)?";

    private final Unit unit;
    private final Set<String> found = new TreeSet<>();

    private Kinds(Unit unit) {
        this.unit = unit;
    }

    static Set<String> of(Code code) {
        Kinds kinds = new Kinds(code.unit());
        kinds.scan(code.trees(), null);
        return kinds.found;
    }

    /** Such as {@code java.lang.String#split}. */
    static String name(Element member) {
        return member.getEnclosingElement() + "#" + member.getSimpleName();
    }

    static boolean isOfLibrary(Element member, String name) {
        return member != null && member.getSimpleName().contentEquals(name) && member.getEnclosingElement().getSimpleName().contentEquals("ITest");
    }

    @Override
    public Void scan(Tree tree, Void unused) {
        // The statements inside are targets of their own.
        if (tree == null || tree instanceof BlockTree || tree instanceof ClassTree) {
            return null;
        } else if (tree instanceof MethodInvocationTree && unit.element(tree) instanceof ExecutableElement method) {
            if (method.getEnclosingElement().getSimpleName().contentEquals("ITest")) {
                return null;
            }
            add(method);
        } else if (tree instanceof BinaryTree || tree instanceof CompoundAssignmentTree) {
            boolean isLogical = String.valueOf(unit.type(tree)).matches("boolean|java\\.lang\\.Boolean");
            if (tree.getKind().name().matches(BIT) && !isLogical && !isConstant(tree)) {
                found.add("bit");
            }
        }
        return super.scan(tree, unused);
    }

    private void add(ExecutableElement method) {
        String name = name(method);
        if (name.matches(REGEX)) {
            found.add("regex");
        } else if (name.matches(STRING) || name.startsWith("java.lang.String#") && method.getModifiers().contains(Modifier.STATIC)) {
            found.add("string");
        } else if ((name + " " + method.getReturnType()).matches("(.* )?java\\.util\\.stream\\.\\w*Stream\\b.*")) {
            found.add("stream");
        }
    }

    /** The compiler works it out, so no run has anything to show. */
    private boolean isConstant(Tree tree) {
        if (tree instanceof BinaryTree binary) {
            return isConstant(binary.getLeftOperand()) && isConstant(binary.getRightOperand());
        } else if (tree instanceof ParenthesizedTree parenthesized) {
            return isConstant(parenthesized.getExpression());
        } else if (tree instanceof TypeCastTree cast) {
            return isConstant(cast.getExpression());
        } else if (tree instanceof UnaryTree unary) {
            return isConstant(unary.getExpression());
        }
        return tree instanceof LiteralTree || unit.constant(tree) != null;
    }
}
