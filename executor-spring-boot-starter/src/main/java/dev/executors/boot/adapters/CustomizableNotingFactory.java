package dev.executors.boot.adapters;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Stands for a {@link NotingFactory} around Spring's factory, which applications cast to that class to read its prefix. */
@SuppressWarnings("serial")
final class CustomizableNotingFactory extends CustomizableThreadFactory {
    final NotingFactory noting;
    private final CustomizableThreadFactory original;

    CustomizableNotingFactory(NotingFactory noting, CustomizableThreadFactory original) {
        this.noting = noting;
        this.original = original;
    }

    @Override
    public Thread newThread(Runnable task) {
        return requireNonNull(noting.newThread(task));
    }

    @Override
    public Thread createThread(Runnable task) {
        return original.createThread(task);
    }

    @Override
    public String getThreadNamePrefix() {
        return original.getThreadNamePrefix();
    }

    @Override
    public void setThreadNamePrefix(@Nullable String prefix) {
        original.setThreadNamePrefix(prefix);
    }

    @Override
    public int getThreadPriority() {
        return original.getThreadPriority();
    }

    @Override
    public void setThreadPriority(int priority) {
        original.setThreadPriority(priority);
    }

    @Override
    public boolean isDaemon() {
        return original.isDaemon();
    }

    @Override
    public void setDaemon(boolean daemon) {
        original.setDaemon(daemon);
    }

    @Override
    public @Nullable ThreadGroup getThreadGroup() {
        return original.getThreadGroup();
    }

    @Override
    public void setThreadGroup(@Nullable ThreadGroup group) {
        original.setThreadGroup(group);
    }

    @Override
    public void setThreadGroupName(String name) {
        original.setThreadGroupName(name);
    }
}
