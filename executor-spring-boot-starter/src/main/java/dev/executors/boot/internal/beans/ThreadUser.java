package dev.executors.boot.internal.beans;

import dev.executors.ManagedExecutor;
import dev.executors.PoolListener;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolderStrategy;

/**
 * Begins each task of one pool as its thread's own user, whomever an earlier task signed in. That is nobody, unless the
 * pool's thread factory signs somebody in. It needs Spring Security.
 */
final class ThreadUser implements PoolListener {
    /** Not the context that held it, since a task can change that. */
    private static final ThreadLocal<@Nullable Authentication> OWN = new ThreadLocal<>();

    private volatile boolean anyThreadHasOne;

    /** The strategy that was last found to keep a user for each thread. The application may set another at any time. */
    private volatile @Nullable SecurityContextHolderStrategy perThread;

    /** The factory is called as nobody, or a thread could inherit the user whose task it was made for. */
    @Nullable
    Thread newThread(ThreadFactory factory, Runnable worker) {
        SecurityContextHolderStrategy holder = holder();
        if (holder == null) {
            return factory.newThread(worker);
        }
        Supplier<SecurityContext> submitters = holder.getDeferredContext();
        holder.clearContext();
        try {
            return factory.newThread(() -> {
                noteOwnUser();
                worker.run();
            });
        } finally {
            holder.setDeferredContext(submitters);
        }
    }

    private void noteOwnUser() {
        Authentication user = SecurityContextHolder.getContext().getAuthentication();
        if (user != null) {
            OWN.set(user);
            anyThreadHasOne = true;
        }
    }

    @Override
    public void beforeTask(ManagedExecutor pool, Object task) {
        SecurityContextHolderStrategy holder = holder();
        if (holder == null) {
            return;
        }
        Authentication user = anyThreadHasOne ? OWN.get() : null;
        if (user == null) {
            holder.clearContext();
        } else {
            SecurityContext context = holder.createEmptyContext();
            context.setAuthentication(user);
            holder.setContext(context);
        }
    }

    /** Null if the user is the whole application's. */
    private @Nullable SecurityContextHolderStrategy holder() {
        SecurityContextHolderStrategy holder = SecurityContextHolder.getContextHolderStrategy();
        if (holder != perThread) {
            if (holder.getClass().getName().contains("Global")) {
                return null;
            }
            perThread = holder;
        }
        return holder;
    }
}
