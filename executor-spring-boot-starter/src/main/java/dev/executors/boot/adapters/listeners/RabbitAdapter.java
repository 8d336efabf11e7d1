package dev.executors.boot.adapters.listeners;

import dev.executors.boot.internal.Fields;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.springframework.amqp.core.MessagePostProcessor;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.DirectMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.DirectReplyToMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;

/** What RabbitMQ's two kinds of container have in common. Both add and cancel consumers while they run. */
abstract class RabbitAdapter extends ListenerAdapter {
    private static final String PROCESSORS = "afterReceivePostProcessors";
    private static final long POLL_MILLIS = 100;
    private static final long ASK_AGAIN_MILLIS = 2000;

    private final AbstractMessageListenerContainer container;
    private final ApplicationContext context;
    private final RabbitQueues queues;
    private final Lock lock;

    /** By queue, the tag of the consumer that took its latest message. */
    private final Map<String, String> receivers = new ConcurrentHashMap<>();

    RabbitAdapter(String name, AbstractMessageListenerContainer container, ApplicationContext context) {
        super(name, container);
        this.container = container;
        this.context = context;
        queues = new RabbitQueues(name, container, context, this::isConnected);
        lock = Internals.get(Lock.class, container, "consumersLock");
        onEachMessage(message -> {
            if (message.getConsumerQueue() != null && message.getConsumerTag() != null) {
                receivers.put(message.getConsumerQueue(), message.getConsumerTag());
            }
        });
    }

    /** The container's list is replaced, as a running consumer may be going through it. */
    final void onEachMessage(Consumer<MessageProperties> action) {
        List<Object> all = new ArrayList<>();
        Internals.optional(Collection.class, container, PROCESSORS).ifPresent(own -> all.addAll((Collection<?>) own));
        all.add((MessagePostProcessor) message -> {
            action.accept(message.getMessageProperties());
            return message;
        });
        Internals.set(container, PROCESSORS, new CopyOnWriteArrayList<>(all));
    }

    /**
     * The order in which to cancel consumers: last those that took a queue's latest message. The broker does not tell
     * that a queue has a single active consumer. If that one is cancelled, the next overtakes what it has prefetched,
     * and RabbitMQ 3.10 can crash the queue.
     */
    final <C> Comparator<C> activeLast(Function<C, Collection<String>> tags) {
        Set<String> active = new HashSet<>(receivers.values());
        return Comparator.comparing(consumer -> tags.apply(consumer).stream().anyMatch(active::contains));
    }

    /** Whether the container runs, and consumes from its queues. */
    abstract boolean isConnected();

    /** Whether the container could take another size just now. */
    abstract boolean isReady();

    /** Runs under the lock of the consumers. The container cancels them in the order in which it holds them. */
    abstract void resizeNow(Size to);

    static List<FoundContainer> find(ApplicationContext beans) {
        List<FoundContainer> found = new ArrayList<>();
        beans.getBeansOfType(AbstractMessageListenerContainer.class, false, false)
                .forEach((id, container) -> found.add(found(id, container, beans)));
        for (var registry : beans.getBeansOfType(RabbitListenerEndpointRegistry.class, false, false)
                .values()) {
            // Their declared type is not the same in Spring AMQP 3 and 4.
            for (Object container : registry.getListenerContainers().toArray()) {
                String id = Fields.find(String.class, container, "listenerId").orElse("listener");
                found.add(found(id, container, beans));
            }
        }
        return found;
    }

    private static FoundContainer found(String id, Object container, ApplicationContext context) {
        Object handler = Fields.find(Object.class, container, "messageListener", "handlerAdapter")
                .orElse(null);
        return new FoundContainer("rabbit", id, container, handler, name -> {
            if (container instanceof SimpleMessageListenerContainer simple) {
                return new SimpleRabbitAdapter(name, simple, context);
            } else if (container instanceof DirectMessageListenerContainer direct
                    && !(container instanceof DirectReplyToMessageListenerContainer)) {
                return new DirectRabbitAdapter(name, direct, context);
            }
            throw FoundContainer.unknownKind();
        });
    }

    @Override
    public final boolean isBusy(List<StackTraceElement> stack) {
        return isIn(stack, "org.springframework.amqp.rabbit.listener.", "executeListener");
    }

    @Override
    final void requireAnySize() {
        if (Internals.get(Boolean.class, container, "exclusive")) {
            throw new UnsafeResize("it is exclusive, and the broker allows it one consumer", "Do without exclusive.");
        }
        // The getter waits for a lock that a start holds.
        Map<?, ?> arguments = Internals.get(Map.class, container, "consumerArgs");
        for (Object argument : arguments.keySet().toArray()) {
            if (argument.toString().startsWith("x-stream-")) {
                throw RabbitQueues.stream("it has the consumer argument " + argument);
            } else if (!argument.equals("x-priority")) {
                throw UnsafeResize.unless(
                        "Do without it", "a resize is not known to be safe with the consumer argument " + argument);
            }
        }
        var unused = queues.unknown(); // refuses a declared stream
    }

    @Override
    final void askBroker() {
        var unused = queues.areShared(); // if that cannot be told yet, the resize waits
    }

    @Override
    void requireLiveResize() {
        if (container.getClass() != SimpleMessageListenerContainer.class
                && container.getClass() != DirectMessageListenerContainer.class) {
            throw UnsafeResize.unknown("container", container, "Use the simple or the direct container itself");
        }
        if (container.getAcknowledgeMode().isManual() || Internals.get(Boolean.class, container, "asyncReplies")) {
            throw UnsafeResize.unless(
                    "Use the acknowledge-mode auto, and finish each message before the listener returns",
                    "it acknowledges messages itself or asynchronously, so those under way on a consumer that ends"
                            + " would be delivered again");
        }
    }

    @Override
    final boolean waitsForStart(Size to) {
        return !container.isRunning() && grows(to) && !queues.unknown().isEmpty();
    }

    private boolean grows(Size to) {
        Size from = actualSize();
        return to.core() > from.core() || to.max() > from.max();
    }

    /** The size is asked for each time, so that undoing the change ends the wait. */
    @Override
    final void resize(Size first) throws InterruptedException {
        for (Size to = size(); !to.equals(actualSize()) && !isClosed(); to = size()) {
            if (!isReady()) {
                Thread.sleep(POLL_MILLIS);
            } else if (grows(to) && !queues.areShared()) {
                Thread.sleep(isConnected() ? ASK_AGAIN_MILLIS : POLL_MILLIS);
            } else {
                lock.lock();
                try {
                    resizeNow(to);
                    return;
                } finally {
                    lock.unlock();
                }
            }
        }
    }

    private boolean isClosed() {
        return context instanceof ConfigurableApplicationContext known && !known.isActive();
    }

    @Override
    List<String> notes(Size from, Size to) {
        List<String> notes = new ArrayList<>();
        if (grows(to) && !queues.unknown().isEmpty()) {
            notes.add("This acts once the broker has shown that none of %s is a stream.".formatted(queues.unknown()));
        }
        if (to.max() > from.max()) {
            notes.add(PREFETCHED);
        } else if (to.max() < from.max()) {
            notes.add("A consumer that is cancelled first finishes the messages that it has prefetched.");
        }
        return notes;
    }
}
