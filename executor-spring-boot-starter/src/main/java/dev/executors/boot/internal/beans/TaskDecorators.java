package dev.executors.boot.internal.beans;

import dev.executors.boot.internal.config.BeanSetting;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.SpringBootVersion;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.CompositeTaskDecorator;

/** Chooses what wraps a pool's tasks: its named decorator or else the application's, inside the caller's context. */
final class TaskDecorators {
    final TaskContext context;

    private final BeanFactory beanFactory;
    private final ObjectProvider<TaskDecorator> shared;

    TaskDecorators(BeanFactory beanFactory, ObjectProvider<TaskDecorator> shared, @Nullable ClassLoader classes) {
        this.beanFactory = beanFactory;
        this.shared = shared;
        this.context = new TaskContext(classes);
    }

    TaskDecorator of(@Nullable String beanName, Optional<ReplacedBean> replaced) {
        if (BeanSetting.NONE.equals(beanName)) {
            return task -> task;
        }
        List<TaskDecorator> innermostFirst = new ArrayList<>();
        if (beanName != null) {
            innermostFirst.add(beanFactory.getBean(beanName, TaskDecorator.class));
        } else {
            innermostFirst.addAll(asInBoot());
            replaced.stream()
                    .flatMap(bean -> bean.decorators().stream())
                    .filter(decorator -> !innermostFirst.contains(decorator))
                    .forEach(innermostFirst::add);
        }
        innermostFirst.add(context);
        return innermostFirst.size() == 1 ? innermostFirst.get(0) : new CompositeTaskDecorator(innermostFirst);
    }

    /** Boot 3 applies a decorator only if it is the only or the primary one; later versions apply all, in order. */
    private List<TaskDecorator> asInBoot() {
        boolean boot3 = String.valueOf(SpringBootVersion.getVersion()).startsWith("3.");
        return (boot3 ? Stream.ofNullable(shared.getIfUnique()) : shared.orderedStream()).toList();
    }
}
