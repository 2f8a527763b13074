package throwline.astgen;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Hashtable;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.eclipse.core.resources.IContainer;
import org.eclipse.core.resources.IFile;
import org.eclipse.core.resources.IFolder;
import org.eclipse.core.resources.IProject;
import org.eclipse.core.resources.IProjectDescription;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.resources.IWorkspace;
import org.eclipse.core.resources.IWorkspaceDescription;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IPath;
import org.eclipse.core.runtime.NullProgressMonitor;
import org.eclipse.core.runtime.preferences.IEclipsePreferences;
import org.eclipse.core.runtime.preferences.InstanceScope;
import org.eclipse.jdt.core.IClasspathEntry;
import org.eclipse.jdt.core.IJavaProject;
import org.eclipse.jdt.core.JavaCore;
import org.eclipse.jdt.core.manipulation.JavaManipulation;
import org.eclipse.jdt.internal.core.manipulation.CodeTemplateContextType;
import org.eclipse.jdt.internal.core.manipulation.JavaManipulationPlugin;
import org.eclipse.jface.text.templates.Template;
import org.eclipse.ltk.core.refactoring.Change;
import org.eclipse.ltk.core.refactoring.Refactoring;
import org.eclipse.ltk.core.refactoring.RefactoringStatus;
import org.eclipse.text.templates.ContextTypeRegistry;
import org.eclipse.text.templates.TemplateStoreCore;

/** One Java project, whose sources each request replaces. It speaks in the JDK's types, which both class loaders share. */
public final class Workspace implements Function<Map<String, Object>, Object> {
    private static final String PREFERENCES = "throwline.astgen";

    private final IWorkspace workspace = ResourcesPlugin.getWorkspace();
    private final IJavaProject project;
    private final IFolder sources;

    public Workspace(Path library) throws CoreException {
        IWorkspaceDescription settings = workspace.getDescription();
        settings.setAutoBuilding(false);
        settings.setMaxFileStateSize(0);
        workspace.setDescription(settings);
        setUpPreferences();

        IProject folder = workspace.getRoot().getProject("program");
        IProjectDescription description = workspace.newProjectDescription(folder.getName());
        description.setNatureIds(new String[] {JavaCore.NATURE_ID});
        folder.create(description, null);
        folder.open(null);
        folder.setDefaultCharset("UTF-8", null);
        sources = folder.getFolder("src");
        sources.create(true, true, null);
        project = JavaCore.create(folder);
        IClasspathEntry base = JavaCore.newLibraryEntry(IPath.fromPath(library), null, null);
        project.setRawClasspath(new IClasspathEntry[] {JavaCore.newSourceEntry(sources.getFullPath()), base}, null);
        JavaCore.initializeAfterLoad(null);
    }

    /** What the IDE's plug-in would set when it starts. */
    private static void setUpPreferences() {
        Hashtable<String, String> options = JavaCore.getOptions();
        JavaCore.setComplianceOptions(String.valueOf(Runtime.version().feature()), options);
        options.put("org.eclipse.jdt.core.formatter.tabulation.char", JavaCore.SPACE);
        JavaCore.setOptions(options);

        JavaManipulation.setPreferenceNodeId(PREFERENCES);
        IEclipsePreferences preferences = InstanceScope.INSTANCE.getNode(PREFERENCES);
        preferences.put("org.eclipse.jdt.ui.importorder", "java;javax;org;com");
        preferences.put("org.eclipse.jdt.ui.ondemandthreshold", "99");
        preferences.put("org.eclipse.jdt.ui.staticondemandthreshold", "99");
        preferences.put("org.eclipse.jdt.ui.visibility.order", "B,V,R,D");
        preferences.put("outlinesortoption", "T,SF,SI,SM,F,I,C,M");
        JavaManipulationPlugin.getDefault().getMembersOrderPreferenceCacheCommon().install();
        ContextTypeRegistry registry = new ContextTypeRegistry();
        JavaManipulation.setCodeTemplateContextRegistry(registry);
        CodeTemplateContextType.registerContextTypes(registry);
        JavaManipulation.setCodeTemplateStore(new TemplateStoreCore(registry, preferences, "templates") {
            @Override
            public Template findTemplateById(String id) {
                return switch (id) {
                    case CodeTemplateContextType.GETTERSTUB_ID -> new Template(id, "", CodeTemplateContextType.GETTERBODY_CONTEXTTYPE, "return ${field};", true);
                    case CodeTemplateContextType.SETTERSTUB_ID -> new Template(id, "", CodeTemplateContextType.SETTERBODY_CONTEXTTYPE, "${field} = ${param};", true);
                    default -> null;
                };
            }
        });
    }

    @Override
    public Object apply(Map<String, Object> request) {
        try {
            workspace.run(monitor -> replaceSources((Map<?, ?>) request.get("files")), null);
            return perform(new Refactorings(project.getPackageFragmentRoot(sources), request).create());
        } catch (CoreException failure) {
            throw new IllegalStateException(failure);
        }
    }

    private Object perform(Refactorings.Plan plan) throws CoreException {
        Refactoring refactoring = plan.refactoring();
        RefactoringStatus status = refactoring == null ? RefactoringStatus.createFatalErrorStatus("not offered here")
                : refactoring.checkInitialConditions(new NullProgressMonitor());
        if (!status.hasFatalError()) {
            plan.choices().make();
            status.merge(refactoring.checkFinalConditions(new NullProgressMonitor()));
        }
        if (status.hasWarning()) {
            return Map.of("refused", status.getEntryWithHighestSeverity().getMessage());
        }
        Change change = refactoring.createChange(new NullProgressMonitor());
        change.initializeValidationData(new NullProgressMonitor());
        try {
            workspace.run(monitor -> change.perform(new NullProgressMonitor()), null);
        } finally {
            change.dispose();
        }
        Map<String, String> files = new TreeMap<>();
        sources.accept(resource -> {
            if (resource instanceof IFile file) {
                files.put(file.getProjectRelativePath().removeFirstSegments(1).toString(), file.readString());
            }
            return true;
        });
        return Map.of("changed", files);
    }

    private void replaceSources(Map<?, ?> files) throws CoreException {
        for (IResource old : sources.members()) {
            old.delete(IResource.FORCE, null);
        }
        for (Map.Entry<?, ?> entry : files.entrySet()) {
            IFile file = sources.getFile((String) entry.getKey());
            create(file.getParent());
            file.create(((String) entry.getValue()).getBytes(StandardCharsets.UTF_8), IResource.FORCE, null);
        }
    }

    private static void create(IContainer container) throws CoreException {
        if (container instanceof IFolder folder && !folder.exists()) {
            create(folder.getParent());
            folder.create(true, true, null);
        }
    }
}
