package throwline.inline.tool;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.TypeParameterElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.IntersectionType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.TypeVariable;
import javax.lang.model.type.WildcardType;

/** Types as source code, anywhere in their file. One that has no name there gives way to its nearest that has. */
final class TypeNames {
    /** A capture's bound may hold the capture itself. */
    private static final int MAX_DEPTH = 6;

    private TypeNames() {}

    static String of(TypeMirror type) {
        return name(type, 0);
    }

    static String declaration(TypeParameterElement parameter) {
        return parameter.getSimpleName() + " extends " + parameter.getBounds().stream().map(TypeNames::of).collect(Collectors.joining(" & "));
    }

    /** Whether no statement can change a value of this type. */
    static boolean isImmutable(TypeMirror type) {
        return type.getKind().isPrimitive() || of(type).matches("java\\.lang\\.(String|Integer|Long|Short|Byte|Character|Boolean|Float|Double)")
                || type instanceof DeclaredType declared && declared.asElement().getKind() == ElementKind.ENUM;
    }

    private static String name(TypeMirror type, int depth) {
        if (type.getKind().isPrimitive()) {
            return type.getKind().name().toLowerCase(Locale.ROOT);
        }
        return switch (type.getKind()) {
            case ARRAY -> name(((ArrayType) type).getComponentType(), depth) + "[]";
            case INTERSECTION -> name(((IntersectionType) type).getBounds().get(0), depth);
            case TYPEVAR -> isCapture(type) ? name(((TypeVariable) type).getUpperBound(), depth + 1) : ((TypeVariable) type).asElement().toString();
            case DECLARED, UNION -> declared((DeclaredType) type, depth);
            default -> "java.lang.Object";
        };
    }

    private static String declared(DeclaredType type, int depth) {
        TypeElement element = (TypeElement) type.asElement();
        for (Element level = element; level.getKind() != ElementKind.PACKAGE; level = level.getEnclosingElement()) {
            if (!(level instanceof TypeElement) || level.getSimpleName().isEmpty()) {
                return name(element.getInterfaces().isEmpty() ? element.getSuperclass() : element.getInterfaces().get(0), depth);
            }
        }
        List<? extends TypeMirror> arguments = type.getTypeArguments();
        String own = arguments.isEmpty() ? "" : arguments.stream().map(argument -> argument(argument, depth + 1)).collect(Collectors.joining(", ", "<", ">"));
        boolean isInner = type.getEnclosingType().getKind() == TypeKind.DECLARED;
        return (isInner ? name(type.getEnclosingType(), depth) + "." + element.getSimpleName() : element.getQualifiedName()) + own;
    }

    private static String argument(TypeMirror type, int depth) {
        TypeMirror upper = type instanceof WildcardType wildcard ? wildcard.getExtendsBound() : isCapture(type) ? ((TypeVariable) type).getUpperBound() : type;
        TypeMirror lower = type instanceof WildcardType wildcard ? wildcard.getSuperBound() : isCapture(type) ? ((TypeVariable) type).getLowerBound() : null;
        if (upper == type) {
            return name(type, depth);
        } else if (depth < MAX_DEPTH && lower != null && lower.getKind() != TypeKind.NULL) {
            return "? super " + name(lower, depth);
        }
        return upper == null || depth >= MAX_DEPTH ? "?" : "? extends " + name(upper, depth);
    }

    private static boolean isCapture(TypeMirror type) {
        return type.getKind() == TypeKind.TYPEVAR && ((TypeVariable) type).asElement().getSimpleName().toString().startsWith("<");
    }
}
