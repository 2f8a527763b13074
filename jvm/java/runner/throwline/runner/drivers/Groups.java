package throwline.runner.drivers;

import java.util.ArrayList;
import java.util.List;
import org.junit.experimental.categories.Categories.CategoryFilter;
import org.junit.runner.Description;
import org.junit.runner.manipulation.Filter;

/** Selects JUnit 4's tests by their categories. Before 4.12, JUnit's own filter takes only one of each kind. */
final class Groups extends Filter {
    private final List<Filter> included;
    private final List<Filter> excluded;

    private Groups(List<Filter> included, List<Filter> excluded) {
        this.included = included;
        this.excluded = excluded;
    }

    static Filter filter(List<String> included, List<String> excluded, ClassLoader loader) throws ClassNotFoundException {
        return new Groups(members(included, loader), members(excluded, loader));
    }

    private static List<Filter> members(List<String> categories, ClassLoader loader) throws ClassNotFoundException {
        List<Filter> filters = new ArrayList<>();
        for (String category : categories) {
            filters.add(CategoryFilter.include(Class.forName(category, false, loader)));
        }
        return filters;
    }

    @Override
    public boolean shouldRun(Description node) {
        if (!node.isTest()) {
            return node.getChildren().stream().anyMatch(this::shouldRun);
        }
        boolean isIncluded = included.isEmpty() || included.stream().anyMatch(group -> group.shouldRun(node));
        return isIncluded && excluded.stream().noneMatch(group -> group.shouldRun(node));
    }

    @Override
    public String describe() {
        return "the build's groups";
    }
}
