package throwline.astgen;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreePathScanner;
import java.util.ArrayList;
import java.util.List;
import javax.lang.model.element.Modifier;

/** The declarations of a program, in the order of its text. */
final class Outline extends TreePathScanner<Void, String> {
    /** {@code owner} is the simple name of the class around it. {@code parent} is a class's superclass. */
    record Declaration(String kind, String owner, String name, boolean isPrivate, int parameters, String parent) {}

    private final List<Declaration> found = new ArrayList<>();

    static List<Declaration> of(List<CompilationUnitTree> units) {
        Outline outline = new Outline();
        units.forEach(unit -> outline.scan(unit, null));
        return outline.found;
    }

    @Override
    public Void visitClass(ClassTree type, String owner) {
        String parent = type.getExtendsClause() == null ? null : type.getExtendsClause().toString().replaceAll("<.*|^[\\w.]*\\.", "");
        String name = type.getSimpleName().toString();
        found.add(new Declaration(owner == null || isMember() ? "class" : "local_class", owner, name, isPrivate(type.getModifiers()), 0, parent));
        return super.visitClass(type, name);
    }

    @Override
    public Void visitMethod(MethodTree method, String owner) {
        found.add(new Declaration("method", owner, method.getName().toString(), isPrivate(method.getModifiers()), method.getParameters().size(), null));
        return super.visitMethod(method, owner);
    }

    @Override
    public Void visitVariable(VariableTree variable, String owner) {
        found.add(new Declaration(isMember() ? "field" : "variable", owner, variable.getName().toString(), isPrivate(variable.getModifiers()), 0, null));
        return super.visitVariable(variable, owner);
    }

    private boolean isMember() {
        Tree around = getCurrentPath().getParentPath().getLeaf();
        return around instanceof ClassTree;
    }

    private static boolean isPrivate(ModifiersTree modifiers) {
        return modifiers.getFlags().contains(Modifier.PRIVATE);
    }
}
