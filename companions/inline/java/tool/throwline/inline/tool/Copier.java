package throwline.inline.tool;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.lang.model.element.Element;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.NestingKind;
import javax.lang.model.element.Parameterizable;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeMirror;

/**
 * Makes a method of a statement, in the statement's own class, where private members and imports mean the same. What
 * the statement takes from around it becomes locals: {@code x = this.mask & a.b;} runs as {@code $2 = $0 & $1;}.
 */
final class Copier {
    static final String GROUP = "$group";

    private final Code code;
    private final Unit unit;
    /** By where each starts. */
    private final TreeMap<Integer, Replacement> replacements = new TreeMap<>();
    private final List<String> variables = new ArrayList<>();

    private record Replacement(int end, String text) {}

    /**
     * Where a copy goes, and what comes before its return type.
     *
     * @param holder the binary name of the nearest class that can have a static method
     * @param receiverAt where the static method goes that gives {@code this}; null if the copy is static itself
     */
    record Home(String holder, int at, String head, Integer receiverAt) {}

    Copier(Code code) {
        this.code = code;
        unit = code.unit();
    }

    /** The local that stands for a key. */
    String variable(String key) {
        if (!variables.contains(key)) {
            variables.add(key);
        }
        return "$" + variables.indexOf(key);
    }

    void replace(Tree tree, String text) {
        replacements.put(unit.file.start(tree), new Replacement(unit.file.end(tree), text));
    }

    void replaceAll(Uses uses) {
        uses.all.forEach((key, use) -> use.trees.forEach(tree -> replace(tree, variable(key))));
    }

    boolean isReplaced(Tree tree) {
        Replacement replacement = replacements.get(unit.file.start(tree));
        return replacement != null && replacement.end() >= unit.file.end(tree);
    }

    String text(Tree tree) {
        return text(unit.file.start(tree), unit.file.end(tree));
    }

    String text(int start, int end) {
        StringBuilder text = new StringBuilder();
        int from = start;
        for (Map.Entry<Integer, Replacement> entry : replacements.subMap(start, end).entrySet()) {
            text.append(unit.file.text(), from, entry.getKey()).append(entry.getValue().text());
            from = entry.getValue().end();
        }
        return text.append(unit.file.text(), from, end).toString();
    }

    /** A statement that runs {@code text} in the place of the code. */
    String running(String text) {
        return code.isCondition() ? "boolean " + GROUP + " = " + text + ";" : text;
    }

    /** As declared, for a local; a field's depends on whose it is. */
    TypeMirror type(Tree tree) {
        return unit.element(tree) instanceof VariableElement local && !local.getKind().isField() ? local.asType() : unit.type(tree);
    }

    /** For what the code assigns before it reads it. A test may check it although the code did not get that far. */
    String blank(String key, Tree tree) {
        TypeMirror type = type(tree);
        String zero = !type.getKind().isPrimitive() ? "null" : TypeNames.of(type).equals("boolean") ? "false" : "0";
        return TypeNames.of(type) + " " + variable(key) + " = " + zero + ";\n";
    }

    Home home(boolean usesThis) {
        Map<String, String> parameters = new LinkedHashMap<>();
        Tree innermost = null;
        Tree holder = null;
        for (Tree around = code.statement(); around != null; around = unit.parent(around)) {
            if (around instanceof ClassTree) {
                innermost = innermost == null ? around : innermost;
                holder = holder == null && canHoldStatic(unit.element(around)) ? around : holder;
            }
            boolean isOutOfScope = !usesThis || innermost == null;
            if (isOutOfScope && (around instanceof ClassTree || around instanceof MethodTree)) {
                ((Parameterizable) unit.element(around)).getTypeParameters()
                        .forEach(parameter -> parameters.putIfAbsent(parameter.toString(), TypeNames.declaration(parameter)));
            }
        }
        String name = unit.task.getElements().getBinaryName((TypeElement) unit.element(holder)).toString();
        String generics = parameters.isEmpty() ? "" : " <" + String.join(", ", parameters.values()) + ">";
        if (!usesThis) {
            return new Home(name, closingBrace(holder), "static" + generics, null);
        }
        String modifier = unit.element(innermost).getKind().isInterface() ? "default" : "private";
        return new Home(name, closingBrace(innermost), modifier + generics, closingBrace(holder));
    }

    private int closingBrace(Tree type) {
        return unit.span(type).end() - 1;
    }

    private static boolean canHoldStatic(Element element) {
        return element instanceof TypeElement type && (type.getNestingKind() == NestingKind.TOP_LEVEL
                || type.getNestingKind() == NestingKind.MEMBER && type.getModifiers().contains(Modifier.STATIC) && canHoldStatic(type.getEnclosingElement()));
    }
}
