package throwline.inline.tool;

import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeKind;

/**
 * One name for all spellings of what a test can give: a variable, a chain of fields, or a call without arguments.
 * Both {@code size} and {@code this.size} are "this.size", and a static field is "a.B#size" with slashes for dots.
 */
final class Keys {
    static final String THIS = "this";

    private final Unit unit;
    private final Set<Element> declared = new HashSet<>();

    Keys(Code code) {
        unit = code.unit();
        code.descendants().forEach(this::declare);
    }

    void declare(Tree tree) {
        if (tree instanceof VariableTree) {
            declared.add(unit.element(tree));
        }
    }

    /** Null for any other tree, and for what the statement itself declares. */
    String of(Tree tree) {
        if (isThis(tree)) {
            return THIS;
        }
        Tree name = tree instanceof MethodInvocationTree call && call.getArguments().isEmpty() ? call.getMethodSelect() : tree;
        if (!(name instanceof IdentifierTree || name instanceof MemberSelectTree)) {
            return null;
        }
        Element element = unit.element(name);
        boolean isStatic = element != null && element.getModifiers().contains(Modifier.STATIC);
        if (name != tree) {
            boolean isQuery = element instanceof ExecutableElement method && !isStatic && method.getReturnType().getKind() != TypeKind.VOID;
            return isQuery ? within(name, element.getSimpleName() + "()") : null;
        } else if (!(element instanceof VariableElement) || declared.contains(element) || element.getSimpleName().contentEquals("class")) {
            return null;
        } else if (isStatic) {
            return Kinds.name(element).replace('.', '/');
        } else if (!element.getKind().isField()) {
            return element.getSimpleName().toString();
        }
        boolean isLength = name instanceof MemberSelectTree select && unit.type(select.getExpression()).getKind() == TypeKind.ARRAY;
        return isLength ? null : within(name, element.getSimpleName().toString());
    }

    private String within(Tree name, String member) {
        String owner = name instanceof MemberSelectTree select ? of(select.getExpression()) : THIS;
        return owner == null ? null : owner + "." + member;
    }

    static boolean isThis(Tree tree) {
        CharSequence name = tree instanceof IdentifierTree simple ? simple.getName() : tree instanceof MemberSelectTree select ? select.getIdentifier() : "";
        return name.toString().matches("this|super");
    }

    /** Whether it is a part of one of {@code wholes}. */
    static boolean isInside(String key, Collection<String> wholes) {
        return wholes.stream().anyMatch(whole -> key.startsWith(whole + "."));
    }

    /** What it is a field or a call of; null if that is {@code this} unspoken, or nothing. */
    static ExpressionTree owner(Tree tree) {
        Tree name = tree instanceof MethodInvocationTree call ? call.getMethodSelect() : tree;
        return name instanceof MemberSelectTree select ? select.getExpression() : null;
    }
}
