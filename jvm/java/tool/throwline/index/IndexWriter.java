package throwline.index;

import com.google.gson.JsonObject;
import com.sun.source.doctree.DocCommentTree;
import com.sun.source.doctree.DocTree;
import com.sun.source.doctree.ParamTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.ThrowTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.TypeCastTree;
import com.sun.source.util.DocTrees;
import com.sun.source.util.TreePath;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.NestingKind;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;

/** Turns attributed trees into the index's types, methods and throws. */
final class IndexWriter {
    private final Compilation compilation;
    private final DocTrees trees;
    private final Elements elements;
    private final Names names;
    private final Declarations declarations;
    private final BodyContext.Shared shared;

    IndexWriter(Compilation compilation) {
        this.compilation = compilation;
        trees = DocTrees.instance(compilation.task());
        elements = compilation.task().getElements();
        names = new Names(elements, compilation.task().getTypes());
        declarations = new Declarations(trees);
        shared = new BodyContext.Shared(
                trees, compilation.task().getTypes(), names, declarations, new TreeMap<>(), new TreeMap<>());
    }

    JsonObject write() {
        for (SourceFile file : compilation.sources()) {
            compilation.workOn(file);
            declarations.add(file);
        }
        JsonObject index = Json.object(
                "types", declarations.types.stream().map(this::type).toList(),
                "methods", declarations.methods.stream().map(this::method).toList(),
                "throws", declarations.throwSites.stream().map(this::throwSite).toList());
        JsonObject enums = new JsonObject();
        shared.enums().forEach((name, constants) -> enums.add(name, Json.of(constants)));
        index.add("enums", enums);
        JsonObject exceptions = new JsonObject();
        shared.exceptions().forEach((name, superclasses) -> exceptions.add(name, Json.of(superclasses)));
        index.add("exceptions", exceptions);
        return index;
    }

    private JsonObject type(Declarations.Type type) {
        compilation.workOn(type.file());
        TypeElement element = type.element();
        return Json.object(
                "file", type.file().path().toString(),
                "package", names.packageOf(element).getQualifiedName(),
                "name", names.of(element),
                "binary_name", names.binary(element),
                "kind", Names.kind(element),
                "access", Names.lowerCase(Names.effectiveAccess(element)),
                "enclosing", type.enclosing(),
                "is_inner", element.getNestingKind() == NestingKind.MEMBER && !element.getModifiers().contains(Modifier.STATIC),
                "is_cloneable", isCloneable(element),
                "supertypes", supertypes(element).map(declarations::typeId).filter(Objects::nonNull).toList());
    }

    private boolean isCloneable(TypeElement type) {
        Set<TypeElement> ancestors = new LinkedHashSet<>();
        collectAncestors(type, ancestors);
        return ancestors.stream().anyMatch(each -> each.getQualifiedName().contentEquals("java.lang.Cloneable"));
    }

    private Stream<TypeElement> supertypes(TypeElement type) {
        return Stream.concat(Stream.of(type.getSuperclass()), type.getInterfaces().stream())
                .map(names::classOf)
                .filter(Objects::nonNull);
    }

    private JsonObject method(Declarations.Method method) {
        SourceFile file = method.file();
        compilation.workOn(file);
        Tree tree = method.path().getLeaf();
        ExecutableElement element = method.element();
        boolean isInitializer = element == null;
        String kind;
        String name;
        if (isInitializer) {
            kind = method.isStatic() ? "static_initializer" : "instance_initializer";
            name = method.isStatic() ? "<clinit>" : "<init>";
        } else {
            kind = element.getKind() == ElementKind.CONSTRUCTOR ? "constructor" : "method";
            name = element.getSimpleName().toString();
        }
        List<? extends VariableElement> parameters = isInitializer ? List.of() : element.getParameters();
        String signature =
                names.of(method.owner()) + "." + (isInitializer && !method.isStatic() ? "<initializer>" : name)
                + parameters.stream().map(each -> names.of(each.asType())).collect(Collectors.joining(",", "(", ")"));
        CallScanner calls = new CallScanner(trees, declarations, method);
        return Json.object(
                "owner", declarations.typeId(method.owner()),
                "name", name,
                "signature", signature,
                "kind", kind,
                "access", Names.lowerCase(isInitializer ? Names.Access.PRIVATE : Names.Access.of(element)),
                "is_static", method.isStatic(),
                "is_abstract", !isInitializer && element.getModifiers().contains(Modifier.ABSTRACT),
                "is_deprecated", !isInitializer && elements.isDeprecated(element),
                "parameters", parameters.stream().map(this::parameter).toList(),
                "returns", isInitializer ? "void" : names.of(element.getReturnType()),
                "source", file.isGenerated(tree) ? "" : file.declaration(tree),
                "start_line", file.startLine(tree),
                "end_line", file.isGenerated(tree) ? file.startLine(tree) : file.endLine(tree),
                "overrides", isInitializer ? List.of() : overridden(element, method.owner()),
                "calls", calls.calls(),
                "body", BodyContext.export(shared, method, calls));
    }

    private JsonObject parameter(VariableElement parameter) {
        return Json.object(
                "name", parameter.getSimpleName(),
                "type", names.of(parameter.asType()),
                "declared", names.declared(parameter.asType()),
                "doc", documentation(parameter));
    }

    /** What the method's Javadoc says of the parameter; empty if nothing. */
    private String documentation(VariableElement parameter) {
        DocCommentTree comment = trees.getDocCommentTree(parameter.getEnclosingElement());
        for (DocTree tag : comment == null ? List.<DocTree>of() : comment.getBlockTags()) {
            if (tag instanceof ParamTree param && parameter.getSimpleName().contentEquals(param.getName().getName())) {
                return param.getDescription().stream().map(Object::toString).collect(Collectors.joining());
            }
        }
        return "";
    }

    private List<Integer> overridden(ExecutableElement method, TypeElement owner) {
        Set<TypeElement> ancestors = new LinkedHashSet<>();
        collectAncestors(owner, ancestors);
        return ancestors.stream()
                .filter(ancestor -> declarations.typeId(ancestor) != null)
                .flatMap(ancestor -> ElementFilter.methodsIn(ancestor.getEnclosedElements()).stream())
                .filter(other -> elements.overrides(method, other, owner))
                .map(declarations::methodId)
                .filter(Objects::nonNull)
                .toList();
    }

    private void collectAncestors(TypeElement type, Set<TypeElement> found) {
        supertypes(type).filter(found::add).toList().forEach(parent -> collectAncestors(parent, found));
    }

    private JsonObject throwSite(Declarations.Throw site) {
        compilation.workOn(site.file());
        Tree tree = site.path().getLeaf();
        RaisingCall call = site.call();
        TypeElement exception;
        JsonObject operand = Json.object("form", "other");
        JsonObject kind = Json.object("is", "throw");
        if (call == null) {
            TreePath thrown = new TreePath(site.path(), ((ThrowTree) tree).getExpression());
            exception = exceptionClass(trees.getTypeMirror(thrown));
            operand = operand(thrown);
        } else {
            exception = call.makesItsException()
                    ? elements.getTypeElement("java.util.NoSuchElementException")
                    : exceptionClass(call.exceptionType(site.path(), trees));
            kind = Json.object("is", "call", "kind", call.kind(), "owner", call.owner(), "name", call.name(),
                    "condition", call.condition(), "source", call.source());
        }
        Declarations.Method method = declarations.methods.get(site.method());
        List<String> catchable = new ArrayList<>();
        TypeElement type = exception;
        while (type != null && type.getSuperclass().getKind() != TypeKind.NONE) {
            if (names.canBeNamedFrom(type, names.packageOf(method.owner()))) {
                catchable.add(names.of(type));
            }
            type = names.classOf(type.getSuperclass());
        }
        if (!catchable.contains("java.lang.Throwable")) {
            catchable.add("java.lang.Throwable");
        }
        boolean inLambda = false;
        for (TreePath up = site.path(); up.getLeaf() != method.path().getLeaf(); up = up.getParentPath()) {
            inLambda |= up.getLeaf() instanceof LambdaExpressionTree;
        }
        return Json.object(
                "method", site.method(),
                "line", site.line(),
                "start_line", site.file().startLine(tree),
                "end_line", site.file().endLine(tree),
                "exception", names.of(exception),
                "catchable_as", catchable,
                "operand", operand,
                "kind", kind,
                "in_lambda", inLambda);
    }

    private TypeElement exceptionClass(TypeMirror thrown) {
        if (thrown != null && thrown.getKind() == TypeKind.NULL) {
            return elements.getTypeElement("java.lang.NullPointerException");
        }
        TypeElement found = thrown == null || thrown.getKind() == TypeKind.ERROR ? null : names.classOf(thrown);
        return found == null ? elements.getTypeElement("java.lang.Throwable") : found;
    }

    private JsonObject operand(TreePath path) {
        ExpressionTree tree = (ExpressionTree) path.getLeaf();
        if (tree instanceof ParenthesizedTree parenthesized) {
            return operand(new TreePath(path, parenthesized.getExpression()));
        } else if (tree instanceof TypeCastTree cast) {
            return operand(new TreePath(path, cast.getExpression()));
        }
        Element element = trees.getElement(path);
        if (tree instanceof NewClassTree && element != null
                && element.getEnclosingElement() instanceof TypeElement made) {
            return Json.object("form", "new", "name", names.binary(made));
        } else if (tree instanceof MethodInvocationTree && element != null) {
            return Json.object("form", "call", "name", element.getSimpleName());
        } else if (element instanceof VariableElement) {
            return Json.object(
                    "form", element.getKind().isField() ? "field" : "local", "name", element.getSimpleName());
        }
        return Json.object("form", "other");
    }
}
