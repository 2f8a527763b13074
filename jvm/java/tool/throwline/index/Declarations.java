package throwline.index;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ThrowTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;

/** Numbers the types, methods and throws of all files, so that each can refer to any other. */
final class Declarations {
    record Type(SourceFile file, TypeElement element, Integer enclosing) {}

    /** {@code element} is null for an initialiser. */
    record Method(SourceFile file, TreePath path, TypeElement owner, ExecutableElement element, boolean isStatic) {}

    /** {@code call} is null for a {@code throw} statement. */
    record Throw(SourceFile file, TreePath path, int method, RaisingCall call) {
        /** For a call, the line that a stack frame shows. */
        int line() {
            Tree tree = path.getLeaf();
            return call == null ? file.startLine(tree) : file.endLine(tree instanceof MethodInvocationTree made ? made.getMethodSelect() : tree);
        }

        /** The calls of one line run in the order of their ends. */
        int position() {
            return call == null ? file.start(path.getLeaf()) : file.end(path.getLeaf());
        }
    }

    final List<Type> types = new ArrayList<>();
    final List<Method> methods = new ArrayList<>();
    final List<Throw> throwSites = new ArrayList<>();

    private final Trees trees;
    private final Map<Element, Integer> typeIds = new HashMap<>();
    private final Map<Element, Integer> methodIds = new HashMap<>();
    private final Map<Tree, Integer> throwIds = new IdentityHashMap<>();

    Declarations(Trees trees) {
        this.trees = trees;
    }

    /** Null for a type that is declared elsewhere; likewise for methods and generated throws. */
    Integer typeId(Element type) {
        return typeIds.get(type);
    }

    Integer methodId(Element method) {
        return methodIds.get(method);
    }

    Integer throwId(ThrowTree tree) {
        return throwIds.get(tree);
    }

    void add(SourceFile file) {
        Collector collector = new Collector(file);
        collector.scan(file.unit(), null);
        collector.found.sort(Comparator.comparingInt(Throw::line).thenComparingInt(Throw::position));
        for (Throw site : collector.found) {
            if (throwIds.putIfAbsent(site.path().getLeaf(), throwSites.size()) == null) {
                throwSites.add(site);
            }
        }
    }

    /** Its argument is the id of the method being scanned. */
    private final class Collector extends TreePathScanner<Void, Integer> {
        private final SourceFile file;
        private final List<Throw> found = new ArrayList<>();
        private Integer enclosingType;

        Collector(SourceFile file) {
            this.file = file;
        }

        @Override
        public Void visitClass(ClassTree tree, Integer outerMethod) {
            if (!(trees.getElement(getCurrentPath()) instanceof TypeElement type) || typeIds.containsKey(type)) {
                return null;
            }
            Integer outerType = enclosingType;
            enclosingType = types.size();
            typeIds.put(type, enclosingType);
            types.add(new Type(file, type, outerType));
            for (Tree member : tree.getMembers()) {
                scan(member, declare(new TreePath(getCurrentPath(), member), type));
            }
            enclosingType = outerType;
            return null;
        }

        private Integer declare(TreePath path, TypeElement owner) {
            Tree member = path.getLeaf();
            if (member instanceof MethodTree && trees.getElement(path) instanceof ExecutableElement method) {
                methodIds.put(method, methods.size());
                methods.add(new Method(file, path, owner, method, method.getModifiers().contains(Modifier.STATIC)));
            } else if (member instanceof BlockTree block) {
                methods.add(new Method(file, path, owner, null, block.isStatic()));
            } else if (member instanceof VariableTree declaration
                    && trees.getElement(path) instanceof VariableElement field
                    && runsCode(declaration, field)) {
                methods.add(new Method(file, path, owner, null, field.getModifiers().contains(Modifier.STATIC)));
            } else {
                return null;
            }
            return methods.size() - 1;
        }

        private boolean runsCode(VariableTree declaration, VariableElement field) {
            Tree value = declaration.getInitializer();
            return value != null && !(value instanceof LiteralTree) && field.getConstantValue() == null;
        }

        @Override
        public Void visitThrow(ThrowTree tree, Integer method) {
            if (method != null && !file.isGenerated(tree)) {
                found.add(new Throw(file, getCurrentPath(), method, null));
            }
            return super.visitThrow(tree, method);
        }

        @Override
        public Void visitMethodInvocation(MethodInvocationTree tree, Integer method) {
            addIfRaising(tree, method);
            return super.visitMethodInvocation(tree, method);
        }

        @Override
        public Void visitMemberReference(MemberReferenceTree tree, Integer method) {
            addIfRaising(tree, method);
            return super.visitMemberReference(tree, method);
        }

        private void addIfRaising(Tree tree, Integer method) {
            RaisingCall call = method == null || file.isGenerated(tree) ? null : RaisingCall.at(getCurrentPath(), trees);
            if (call != null) {
                found.add(new Throw(file, getCurrentPath(), method, call));
            }
        }
    }
}
