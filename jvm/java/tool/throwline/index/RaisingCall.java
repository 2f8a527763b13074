package throwline.index;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.ThrowTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.util.List;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeMirror;

/**
 * A call of a library's method that raises an exception as a {@code throw} does. {@code RaisingCall} in
 * {@code core/src/index.rs} is the other end, and describes the fields.
 */
record RaisingCall(String kind, String owner, String name, String condition, String source) {
    /** @param owners a pattern for the class that declares the method */
    private record Rule(String kind, String owners, String method, String condition) {}

    private static final List<Rule> RULES = List.of(
            new Rule("or_else_throw", "java\\.util\\.Optional(Int|Long|Double)?", "orElseThrow", "receiver_is_empty"),
            new Rule("failed_future", "java\\.util\\.concurrent\\.CompletableFuture", "failedFuture", "always"),
            new Rule("failed_future", "java\\.util\\.concurrent\\.CompletableFuture", "failedStage", "always"),
            new Rule("complete_exceptionally", "java\\.util\\.concurrent\\.CompletableFuture", "completeExceptionally", "always"),
            new Rule("mono_error", "reactor\\.core\\.publisher\\.Mono", "error", "subscribed"),
            new Rule("flux_error", "reactor\\.core\\.publisher\\.Flux", "error", "subscribed"));

    /** For a call or a method reference. Null if its method is any other. */
    static RaisingCall at(TreePath path, Trees trees) {
        if (!(trees.getElement(path) instanceof ExecutableElement method)
                || !(method.getEnclosingElement() instanceof TypeElement owner)) {
            return null;
        }
        for (Rule rule : RULES) {
            if (method.getSimpleName().contentEquals(rule.method()) && owner.getQualifiedName().toString().matches(rule.owners())) {
                if (path.getLeaf() instanceof MemberReferenceTree) {
                    // A reference such as `Mono::error` only hands on an exception from elsewhere.
                    boolean makesException = method.getParameters().isEmpty();
                    return makesException ? new RaisingCall(rule.kind(), owner.toString(), rule.method(), rule.condition(), "reference") : null;
                } else if (hasOwnThrow((MethodInvocationTree) path.getLeaf())) {
                    return null;
                }
                // Bytecode names the receiver's own class, which may be a subclass.
                boolean isFixed = method.getModifiers().contains(Modifier.STATIC) || owner.getModifiers().contains(Modifier.FINAL);
                String ownerName = isFixed ? owner.getQualifiedName().toString() : null;
                return new RaisingCall(rule.kind(), ownerName, rule.method(), rule.condition(), source(rule, method));
            }
        }
        return null;
    }

    /** In {@code orElseThrow(() -> { throw e; })} the statement is the target. */
    private static boolean hasOwnThrow(MethodInvocationTree call) {
        if (call.getArguments().isEmpty()
                || !(call.getArguments().get(0) instanceof LambdaExpressionTree lambda)
                || !(lambda.getBody() instanceof BlockTree block)) {
            return false;
        }
        return !block.getStatements().isEmpty() && block.getStatements().get(block.getStatements().size() - 1) instanceof ThrowTree;
    }

    private static String source(Rule rule, ExecutableElement method) {
        if (rule.condition().equals("subscribed")) {
            return "publisher";
        }
        return method.getParameters().isEmpty() ? "callee" : takesSupplier(method) ? "supplier" : "argument";
    }

    private static boolean takesSupplier(ExecutableElement method) {
        return method.getParameters().size() == 1
                && method.getParameters().get(0).asType().toString().startsWith("java.util.function.Supplier");
    }

    boolean makesItsException() {
        return source.equals("callee") || source.equals("reference");
    }

    /** The type of what the call at {@code path} raises, as precise as javac knows it. It has an argument. */
    TypeMirror exceptionType(TreePath path, Trees trees) {
        TreePath argument = new TreePath(path, ((MethodInvocationTree) path.getLeaf()).getArguments().get(0));
        TypeMirror type = trees.getTypeMirror(argument);
        if (!takesSupplier((ExecutableElement) trees.getElement(path))) {
            return type;
        }
        if (argument.getLeaf() instanceof LambdaExpressionTree lambda && lambda.getBody().getKind() != Tree.Kind.BLOCK) {
            return trees.getTypeMirror(new TreePath(argument, lambda.getBody()));
        }
        if (argument.getLeaf() instanceof MemberReferenceTree && trees.getElement(argument) instanceof ExecutableElement maker) {
            return maker.getKind() == ElementKind.CONSTRUCTOR ? maker.getEnclosingElement().asType() : maker.getReturnType();
        }
        boolean hasArgument = type instanceof DeclaredType supplier && supplier.getTypeArguments().size() == 1;
        return hasArgument ? ((DeclaredType) type).getTypeArguments().get(0) : null;
    }
}
