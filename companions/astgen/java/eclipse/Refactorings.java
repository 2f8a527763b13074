package throwline.astgen;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.NullProgressMonitor;
import org.eclipse.jdt.core.ICompilationUnit;
import org.eclipse.jdt.core.IField;
import org.eclipse.jdt.core.IJavaElement;
import org.eclipse.jdt.core.IMember;
import org.eclipse.jdt.core.IMethod;
import org.eclipse.jdt.core.IParent;
import org.eclipse.jdt.core.ISourceRange;
import org.eclipse.jdt.core.IType;
import org.eclipse.jdt.core.dom.AST;
import org.eclipse.jdt.core.dom.CompilationUnit;
import org.eclipse.jdt.internal.corext.codemanipulation.CodeGenerationSettings;
import org.eclipse.jdt.internal.corext.refactoring.ParameterInfo;
import org.eclipse.jdt.internal.corext.refactoring.RefactoringAvailabilityTesterCore;
import org.eclipse.jdt.internal.corext.refactoring.code.ExtractMethodRefactoring;
import org.eclipse.jdt.internal.corext.refactoring.code.ExtractTempRefactoring;
import org.eclipse.jdt.internal.corext.refactoring.code.InlineMethodRefactoring;
import org.eclipse.jdt.internal.corext.refactoring.code.InlineTempRefactoring;
import org.eclipse.jdt.internal.corext.refactoring.rename.JavaRenameProcessor;
import org.eclipse.jdt.internal.corext.refactoring.rename.MethodChecks;
import org.eclipse.jdt.internal.corext.refactoring.rename.RenameFieldProcessor;
import org.eclipse.jdt.internal.corext.refactoring.rename.RenameNonVirtualMethodProcessor;
import org.eclipse.jdt.internal.corext.refactoring.rename.RenameTypeProcessor;
import org.eclipse.jdt.internal.corext.refactoring.rename.RenameVirtualMethodProcessor;
import org.eclipse.jdt.internal.corext.refactoring.sef.SelfEncapsulateFieldRefactoring;
import org.eclipse.jdt.internal.corext.refactoring.structure.ChangeSignatureProcessor;
import org.eclipse.jdt.internal.corext.refactoring.structure.MoveInnerToTopRefactoring;
import org.eclipse.jdt.internal.corext.refactoring.structure.PullUpRefactoringProcessor;
import org.eclipse.jdt.internal.corext.refactoring.structure.PushDownRefactoringProcessor;
import org.eclipse.jdt.internal.corext.refactoring.util.RefactoringASTParser;
import org.eclipse.ltk.core.refactoring.Refactoring;
import org.eclipse.ltk.core.refactoring.RefactoringStatus;
import org.eclipse.ltk.core.refactoring.participants.ProcessorBasedRefactoring;
import org.eclipse.ltk.core.refactoring.participants.RenameRefactoring;

/** Eclipse's refactoring for a request, with the choices that a user would make in its dialog. */
final class Refactorings {
    private static final String SELECTION_START = "/*[*/";
    private static final String SELECTION_END = "/*]*/";

    interface Choices {
        void make() throws CoreException;
    }

    /** The choices come after the initial conditions. The refactoring is null where Eclipse offers none. */
    record Plan(Refactoring refactoring, Choices choices) {
        Plan(Refactoring refactoring) {
            this(refactoring, () -> {});
        }
    }

    private record Selection(ICompilationUnit unit, int start, int length) {}

    private final List<IJavaElement> elements = new ArrayList<>();
    private final Map<String, Object> request;
    private final String name;

    Refactorings(IParent root, Map<String, Object> request) throws CoreException {
        this.request = request;
        name = (String) request.get("name");
        collect(root);
    }

    /** Whether the IDE's menu would have it. */
    private boolean isOffered() throws CoreException {
        return switch ((String) request.get("kind")) {
            case "encapsulate-field" -> RefactoringAvailabilityTesterCore.isSelfEncapsulateAvailable(member(IField.class));
            case "change-signature" -> RefactoringAvailabilityTesterCore.isChangeSignatureAvailable(member(IMethod.class));
            case "move-to-top" -> RefactoringAvailabilityTesterCore.isMoveInnerAvailable(type());
            case "push-down" -> RefactoringAvailabilityTesterCore.isPushDownAvailable(member(IMember.class));
            case "pull-up" -> RefactoringAvailabilityTesterCore.isPullUpAvailable(member(IMember.class));
            case "inline-method" -> RefactoringAvailabilityTesterCore.isInlineMethodAvailable(member(IMethod.class));
            default -> true;
        };
    }

    Plan create() throws CoreException {
        return !isOffered() ? new Plan(null) : switch ((String) request.get("kind")) {
            case "rename-class" -> rename(new RenameTypeProcessor(type()));
            case "rename-field" -> rename(new RenameFieldProcessor(member(IField.class)));
            case "rename-method" -> {
                IMethod method = member(IMethod.class);
                yield rename(MethodChecks.isVirtual(method) ? new RenameVirtualMethodProcessor(method) : new RenameNonVirtualMethodProcessor(method));
            }
            case "encapsulate-field" -> new Plan(new SelfEncapsulateFieldRefactoring(member(IField.class)));
            case "change-signature" -> {
                ChangeSignatureProcessor change = new ChangeSignatureProcessor(member(IMethod.class));
                yield new Plan(new ProcessorBasedRefactoring(change),
                        () -> change.getParameterInfos().add(0, ParameterInfo.createInfoForAddedParameter("int", name, "0")));
            }
            case "move-to-top" -> new Plan(new MoveInnerToTopRefactoring(type(), settings()));
            case "push-down" -> new Plan(new ProcessorBasedRefactoring(new PushDownRefactoringProcessor(new IMember[] {member(IMember.class)})));
            case "pull-up" -> pullUp(member(IMember.class));
            case "extract-method" -> {
                Selection selected = selection();
                ExtractMethodRefactoring extract = new ExtractMethodRefactoring(selected.unit(), selected.start(), selected.length());
                yield new Plan(extract, () -> extract.setMethodName(name));
            }
            case "extract-variable" -> {
                Selection selected = selection();
                ExtractTempRefactoring extract = new ExtractTempRefactoring(selected.unit(), selected.start(), selected.length());
                yield new Plan(extract, () -> extract.setTempName(name));
            }
            case "inline-method" -> inline(member(IMethod.class));
            case "inline-variable" -> {
                Selection selected = selection();
                InlineTempRefactoring inline = new InlineTempRefactoring(selected.unit(), selected.start(), selected.length());
                yield new Plan(inline.checkIfTempSelected().hasFatalError() ? null : inline);
            }
            default -> throw new IllegalArgumentException("unknown refactoring " + request.get("kind"));
        };
    }

    private Plan rename(JavaRenameProcessor processor) {
        return new Plan(new RenameRefactoring(processor), () -> processor.setNewElementName(name));
    }

    private static Plan pullUp(IMember member) {
        PullUpRefactoringProcessor pull = new PullUpRefactoringProcessor(new IMember[] {member}, settings());
        return new Plan(new ProcessorBasedRefactoring(pull), () -> {
            IType[] candidates = pull.getCandidateTypes(new RefactoringStatus(), new NullProgressMonitor());
            IType parent = pull.getDeclaringSuperTypeHierarchy(new NullProgressMonitor()).getSuperclass(member.getDeclaringType());
            pull.setDestinationType(Stream.of(candidates).filter(parent::equals).findFirst().orElseThrow());
            pull.setDeletedMethods(member instanceof IMethod method ? new IMethod[] {method} : new IMethod[0]);
        });
    }

    private static Plan inline(IMethod method) throws CoreException {
        ICompilationUnit unit = method.getCompilationUnit();
        CompilationUnit tree = new RefactoringASTParser(AST.getJLSLatest()).parse(unit, true);
        ISourceRange place = method.getNameRange();
        InlineMethodRefactoring inline = InlineMethodRefactoring.create(unit, tree, place.getOffset(), place.getLength());
        return new Plan(inline, () -> inline.setDeleteSource(true));
    }

    private static CodeGenerationSettings settings() {
        CodeGenerationSettings settings = new CodeGenerationSettings();
        settings.createComments = false;
        settings.tabWidth = 4;
        settings.indentWidth = 4;
        return settings;
    }

    private void collect(IParent parent) throws CoreException {
        for (IJavaElement child : parent.getChildren()) {
            elements.add(child);
            if (child instanceof IParent container && !(child instanceof IMethod || child instanceof IField)) {
                collect(container);
            }
        }
    }

    private IType type() {
        return (IType) elements.stream().filter(any -> any instanceof IType && any.getElementName().equals(request.get("class"))).findFirst().orElseThrow();
    }

    private <T> T member(Class<T> kind) throws CoreException {
        return Stream.concat(Stream.of(type().getRecordComponents()), Stream.of(type().getChildren()))
                .filter(any -> kind.isInstance(any) && any.getElementName().equals(request.get("member"))).map(kind::cast).findFirst().orElseThrow();
    }

    private Selection selection() throws CoreException {
        for (IJavaElement element : elements) {
            if (element instanceof ICompilationUnit unit && unit.getSource().contains(SELECTION_START)) {
                String source = unit.getSource();
                int after = source.indexOf(SELECTION_START) + SELECTION_START.length();
                String selected = source.substring(after, source.indexOf(SELECTION_END, after)).strip();
                return new Selection(unit, source.indexOf(selected, after), selected.length());
            }
        }
        throw new IllegalArgumentException("no selection");
    }
}
