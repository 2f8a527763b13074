package throwline.maven;

import java.util.List;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.PluginParameterExpressionEvaluator;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluationException;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** The parameters of a mojo that is about to be configured. A change to one that its version lacks does nothing. */
final class Parameters {
    private final MavenSession session;
    private final MojoExecution mojo;

    Parameters(MavenSession session, MojoExecution mojo) {
        this.session = session;
        this.mojo = mojo;
    }

    /** The value that the mojo would get. */
    Setting get(String name) throws ExpressionEvaluationException {
        Xpp3Dom written = mojo.getConfiguration().getChild(name);
        Xpp3Dom element = written == null ? new Xpp3Dom(name) : written;
        return Setting.evaluate(element, new PluginParameterExpressionEvaluator(session, mojo));
    }

    void set(String name, String value) {
        Xpp3Dom element = new Xpp3Dom(name);
        element.setValue(value);
        replace(name, element);
    }

    void setList(String name, List<String> values) {
        Xpp3Dom element = new Xpp3Dom(name);
        for (String value : values) {
            Xpp3Dom item = new Xpp3Dom("item");
            item.setValue(value);
            element.addChild(item);
        }
        replace(name, element);
    }

    void remove(String name) {
        replace(name, null);
    }

    private boolean hasParameter(String name) {
        return mojo.getMojoDescriptor().getParameterMap().containsKey(name);
    }

    private void replace(String name, Xpp3Dom element) {
        if (mojo.getConfiguration() == null || !hasParameter(name)) {
            return;
        }
        Xpp3Dom configuration = new Xpp3Dom(mojo.getConfiguration().getName());
        for (Xpp3Dom child : mojo.getConfiguration().getChildren()) {
            if (!child.getName().equals(name)) {
                configuration.addChild(new Xpp3Dom(child));
            }
        }
        if (element != null) {
            configuration.addChild(element);
        }
        mojo.setConfiguration(configuration);
    }
}
