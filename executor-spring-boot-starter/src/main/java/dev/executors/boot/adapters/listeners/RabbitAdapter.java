package dev.executors.boot.adapters.listeners;

import java.util.ArrayList;
import java.util.List;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.DirectMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.DirectReplyToMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.beans.factory.ListableBeanFactory;

/** What RabbitMQ's two kinds of container have in common. Both add and cancel consumers while they run. */
abstract class RabbitAdapter extends ListenerAdapter {
    private final boolean exclusive;

    RabbitAdapter(String name, AbstractMessageListenerContainer container) {
        super(name, container);
        exclusive = Internals.get(Boolean.class, container, "exclusive");
    }

    static List<FoundContainer> find(ListableBeanFactory beans) {
        List<FoundContainer> found = new ArrayList<>();
        beans.getBeansOfType(AbstractMessageListenerContainer.class, false, false)
                .forEach((id, container) -> found.add(found(id, container)));
        for (var registry : beans.getBeansOfType(RabbitListenerEndpointRegistry.class, false, false)
                .values()) {
            // Their declared type is not the same in Spring AMQP 3 and 4.
            for (Object container : registry.getListenerContainers().toArray()) {
                String id =
                        Internals.find(String.class, container, "listenerId").orElse("listener");
                found.add(found(id, container));
            }
        }
        return found;
    }

    private static FoundContainer found(String id, Object container) {
        Object handler = Internals.find(Object.class, container, "messageListener", "handlerAdapter")
                .orElse(null);
        return new FoundContainer("rabbit", id, container, handler, name -> {
            if (container instanceof SimpleMessageListenerContainer simple) {
                return new SimpleRabbitAdapter(name, simple);
            } else if (container instanceof DirectMessageListenerContainer direct
                    && !(container instanceof DirectReplyToMessageListenerContainer)) {
                return new DirectRabbitAdapter(name, direct);
            }
            throw FoundContainer.unknownKind();
        });
    }

    @Override
    public final boolean isBusy(List<StackTraceElement> stack) {
        return isIn(stack, "org.springframework.amqp.rabbit.listener.", "executeListener");
    }

    @Override
    void check(Size from, Size to) {
        if (exclusive && to.max() > 1) {
            throw refusal(to, "is too many for a listener that is exclusive", "Use 1.");
        }
    }

    @Override
    List<String> notes(Size from, Size to) {
        List<String> notes = new ArrayList<>();
        if (to.max() > from.max()) {
            notes.add(PREFETCHED);
        } else if (to.max() < from.max()) {
            notes.add("A consumer that is cancelled first finishes the messages that it has prefetched.");
        }
        return notes;
    }
}
