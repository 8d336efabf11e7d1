package dev.executors.boot.internal.config;

import dev.executors.RejectionHandler;
import dev.executors.Setting;
import java.util.concurrent.ThreadFactory;
import org.springframework.core.task.TaskDecorator;

/** The settings that name a bean. */
public enum BeanSetting {
    THREAD_FACTORY(ThreadFactory.class),
    REJECTION_HANDLER(RejectionHandler.class),
    TASK_DECORATOR(TaskDecorator.class);

    /** In place of a name: no bean, whatever the defaults say. */
    public static final String NONE = "none";

    final Class<?> type;

    BeanSetting(Class<?> type) {
        this.type = type;
    }

    String key() {
        return Setting.format(this);
    }

    /** Whether the bean decides what the setting would. */
    boolean replaces(Setting setting) {
        return switch (this) {
            case THREAD_FACTORY -> !setting.live();
            case REJECTION_HANDLER -> setting == Setting.REJECTION_POLICY;
            case TASK_DECORATOR -> false;
        };
    }
}
