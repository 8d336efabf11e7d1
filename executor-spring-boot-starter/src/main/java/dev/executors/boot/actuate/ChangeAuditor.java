package dev.executors.boot.actuate;

import dev.executors.boot.PoolChange;
import dev.executors.boot.actuate.Descriptors.ChangeDescriptor;
import java.util.Map;
import java.util.Objects;
import org.springframework.boot.actuate.audit.listener.AuditApplicationEvent;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.event.EventListener;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Publishes each change of a pool as an audit event of the type {@code EXECUTOR_CHANGED}. */
final class ChangeAuditor {
    private final ApplicationEventPublisher publisher;

    ChangeAuditor(ApplicationEventPublisher publisher) {
        this.publisher = publisher;
    }

    /** It comes first, so that a listener of the application that blocks or throws cannot hide a change. */
    @EventListener
    @Order(Ordered.HIGHEST_PRECEDENCE)
    void audit(PoolChange change) {
        Map<String, Object> data = PlainValues.of(ChangeDescriptor.of(change));
        data.put("pool", change.pool());
        String principal = Objects.requireNonNullElse(change.user(), "unknown");
        publisher.publishEvent(new AuditApplicationEvent(change.time(), principal, "EXECUTOR_CHANGED", data));
    }
}
