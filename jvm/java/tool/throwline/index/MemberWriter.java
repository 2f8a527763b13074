package throwline.index;

import com.google.gson.JsonObject;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreePath;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;

/** Exports names and calls, with their implicit receivers spelt out. */
final class MemberWriter {
    private static final Set<Tree.Kind> TYPE_SYNTAX =
            EnumSet.of(Tree.Kind.PARAMETERIZED_TYPE, Tree.Kind.ARRAY_TYPE, Tree.Kind.ANNOTATED_TYPE,
                    Tree.Kind.PRIMITIVE_TYPE);

    private final BodyContext context;

    MemberWriter(BodyContext context) {
        this.context = context;
    }

    /** An identifier or a member selection that stands for a value. */
    JsonObject name(TreePath path) {
        Tree tree = path.getLeaf();
        ExpressionTree qualifier = tree instanceof MemberSelectTree select ? select.getExpression() : null;
        String name = simpleName(tree);
        if (name.equals("class")) {
            return Ir.expression("java.lang.Class", "class_literal", context.typeOf(new TreePath(path, qualifier)));
        } else if (name.equals("this") || name.equals("super")) {
            Element type = qualifier == null ? context.method.owner() : context.element(new TreePath(path, qualifier));
            boolean isInterfaceSuper = name.equals("super") && type.getKind().isInterface();
            return instanceOf(isInterfaceSuper ? context.method.owner() : (TypeElement) type);
        } else if (qualifier != null && context.mirror(new TreePath(path, qualifier)).getKind() == TypeKind.ARRAY) {
            return Ir.expression("int", "length", context.expressions.write(path, qualifier));
        }
        if (!(context.element(path) instanceof VariableElement variable)) {
            throw new BodyContext.NotExportable();
        }
        if (!variable.getKind().isField()) {
            return context.local(variable);
        }
        JsonObject object = valueOrNull(path, qualifier);
        if (variable.getKind() == ElementKind.ENUM_CONSTANT) {
            context.noteEnum((TypeElement) variable.getEnclosingElement());
            return despite(object, Ir.expression(context.name(variable.asType()), "enum_constant", name));
        }
        Object constant = variable.getConstantValue();
        if (constant != null && ExpressionWriter.isRepresentable(constant)) {
            return despite(object, constant(variable, constant));
        }
        JsonObject field = field(variable, context.typeOf(path), object);
        return isStatic(variable) ? despite(object, field) : field;
    }

    /** Java evaluates the object before a static member, and ignores it. */
    private static JsonObject despite(JsonObject object, JsonObject member) {
        return object == null ? member : Ir.after(Ir.evaluate(object), member);
    }

    private JsonObject constant(VariableElement field, Object value) {
        String type = context.name(field.asType());
        TypeElement owner = (TypeElement) field.getEnclosingElement();
        boolean canBeNamed = isStatic(field)
                && Names.Access.of(field) != Names.Access.PRIVATE
                && Names.effectiveAccess(owner) != Names.Access.PRIVATE;
        if (!canBeNamed) {
            return Ir.expression(type, "literal", Ir.value(value));
        }
        return Ir.expression(type, "constant",
                Json.object("owner", ownerOf(field), "name", field.getSimpleName(), "value", Ir.value(value)));
    }

    /** {@code object} is null where the source names none. */
    JsonObject field(VariableElement field, String type, JsonObject object) {
        // Native code replaces System.in, out and err although they are final.
        boolean isFinal = field.getModifiers().contains(Modifier.FINAL) && !ownerOf(field).equals("java.lang.System");
        JsonObject declaration = Json.object(
                "owner", ownerOf(field),
                "name", field.getSimpleName(),
                "is_final", isFinal,
                "is_volatile", field.getModifiers().contains(Modifier.VOLATILE));
        return Ir.expression(type, "field", Json.object("object", receiver(field, object), "field", declaration));
    }

    /** The qualifier as a value, or null if it is absent or names a type or a package. */
    JsonObject valueOrNull(TreePath parent, ExpressionTree qualifier) {
        if (qualifier == null || TYPE_SYNTAX.contains(qualifier.getKind())) {
            return null;
        }
        boolean isName = qualifier instanceof IdentifierTree || qualifier instanceof MemberSelectTree;
        if (isName && !Set.of("this", "super", "class").contains(simpleName(qualifier))
                && !(context.element(new TreePath(parent, qualifier)) instanceof VariableElement)) {
            return null;
        }
        return context.expressions.write(parent, qualifier);
    }

    private JsonObject receiver(Element member, JsonObject written) {
        if (isStatic(member)) {
            return null;
        } else if (written != null) {
            return written;
        }
        Element owner = member.getEnclosingElement();
        boolean isInheritable = Names.Access.of(member) != Names.Access.PRIVATE;
        for (Element around = context.method.owner(); around != null; around = around.getEnclosingElement()) {
            if (around instanceof TypeElement type
                    && (type.equals(owner) || isInheritable && context.isSubtype(type.asType(), owner.asType()))) {
                return instanceOf(type);
            }
        }
        throw new BodyContext.NotExportable();
    }

    /** {@code this}, or the instance of a class around this one. */
    private JsonObject instanceOf(TypeElement type) {
        String name = context.shared.names().of(type);
        String shown = type.getSimpleName().isEmpty() ? "outer" : type.getSimpleName() + ".this";
        return type.equals(context.method.owner()) ? Ir.self(name) : context.local(type, shown, name);
    }

    JsonObject call(TreePath path, MethodInvocationTree tree, String type) {
        TreePath select = new TreePath(path, tree.getMethodSelect());
        ExecutableElement callee = executable(path);
        ExpressionTree qualifier = select.getLeaf() instanceof MemberSelectTree member ? member.getExpression() : null;
        JsonObject object = valueOrNull(select, qualifier);
        if (callee.getKind() == ElementKind.CONSTRUCTOR) {
            JsonObject self = instanceOf(context.method.owner());
            return despite(object, invocation(path, callee, "delegate", self, tree.getArguments(), "void"));
        }
        boolean isFixed = isStatic(callee)
                || Names.Access.of(callee) == Names.Access.PRIVATE
                || callee.getModifiers().contains(Modifier.FINAL)
                || callee.getEnclosingElement().getModifiers().contains(Modifier.FINAL)
                || qualifier != null && simpleName(qualifier).equals("super");
        JsonObject call = invocation(
                path, callee, isFixed ? "fixed" : "virtual", receiver(callee, object), tree.getArguments(), type);
        return isStatic(callee) ? despite(object, call) : call;
    }

    JsonObject creation(TreePath path, NewClassTree tree, String type) {
        JsonObject outer = valueOrNull(path, tree.getEnclosingExpression());
        JsonObject creation = invocation(path, executable(path), "new", null, tree.getArguments(), type);
        return despite(outer == null ? null : Ir.expression(Ir.typeOf(outer), "non_null", outer), creation);
    }

    JsonObject stringEquals(JsonObject text, JsonObject other) {
        return Ir.expression("boolean", "call", Json.object(
                "owner", Ir.STRING,
                "name", "equals",
                "dispatch", "fixed",
                "receiver", text,
                "arguments", List.of(other),
                "parameters", List.of(Ir.OBJECT),
                "is_spread", false,
                "declares", List.of(),
                "line", 0));
    }

    private JsonObject invocation(
            TreePath path,
            ExecutableElement callee,
            String dispatch,
            JsonObject receiver,
            List<? extends Tree> written,
            String type) {
        List<String> parameters = callee.getParameters().stream().map(each -> context.name(each.asType())).toList();
        List<JsonObject> arguments = new ArrayList<>(context.expressions.write(path, written));
        boolean isSpread = isSpread(path, callee, written);
        if (isSpread) {
            List<JsonObject> rest = arguments.subList(parameters.size() - 1, arguments.size());
            JsonObject array = Ir.expression(parameters.get(parameters.size() - 1), "array_of", rest);
            rest.clear();
            arguments.add(array);
        }
        return Ir.expression(type, "call", Json.object(
                "callee", context.shared.declarations().methodId(callee),
                "owner", ownerOf(callee),
                "name", callee.getSimpleName(),
                "dispatch", dispatch,
                "receiver", receiver,
                "arguments", arguments,
                "parameters", parameters,
                "is_spread", isSpread,
                "declares", callee.getThrownTypes().stream().map(context::noteException).toList(),
                "line", context.calls.lineOf(path.getLeaf())));
    }

    private boolean isSpread(TreePath path, ExecutableElement callee, List<? extends Tree> arguments) {
        int last = callee.getParameters().size() - 1;
        if (!callee.isVarArgs() || arguments.size() < last) {
            return false;
        } else if (arguments.size() != last + 1) {
            return true;
        }
        TypeMirror given = context.mirror(new TreePath(path, arguments.get(last)));
        return !context.isSubtype(given, callee.getParameters().get(last).asType());
    }

    private ExecutableElement executable(TreePath call) {
        if (context.element(call) instanceof ExecutableElement callee) {
            return callee;
        }
        throw new BodyContext.NotExportable();
    }

    private String ownerOf(Element member) {
        return context.name(member.getEnclosingElement().asType());
    }

    private static boolean isStatic(Element member) {
        return member.getModifiers().contains(Modifier.STATIC);
    }

    private static String simpleName(Tree tree) {
        if (tree instanceof MemberSelectTree select) {
            return select.getIdentifier().toString();
        }
        return tree instanceof IdentifierTree identifier ? identifier.getName().toString() : "";
    }
}
