package dev.executors.boot.adapters.listeners;

import jakarta.jms.Destination;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.io.Serializable;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Set;
import org.springframework.aop.SpringProxy;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.listener.DefaultMessageListenerContainer;

/** The JMS listeners that can be resized: their consumers share the messages, and one that ends gives back its own. */
final class JmsRules {
    private static final String SPRING = "org.springframework.jms.support.destination.";

    /** These give a queue when they are asked for one. Not each version of Spring has them all. */
    private static final Set<String> RESOLVERS = Set.of(
            SPRING + "DynamicDestinationResolver",
            SPRING + "SimpleDestinationResolver",
            SPRING + "JndiDestinationResolver");

    /** The known wrappers of a connection factory, each with the field that holds its target. */
    private static final Map<String, String> WRAPPERS = Map.of(
            "org.springframework.jms.connection.CachingConnectionFactory", "targetConnectionFactory",
            "org.springframework.jms.connection.SingleConnectionFactory", "targetConnectionFactory",
            "org.springframework.jms.connection.DelegatingConnectionFactory", "targetConnectionFactory",
            "org.springframework.jms.connection.TransactionAwareConnectionFactoryProxy", "targetConnectionFactory",
            "org.springframework.jms.connection.UserCredentialsConnectionFactoryAdapter", "targetConnectionFactory",
            "org.messaginghub.pooled.jms.JmsPoolConnectionFactory", "connectionFactory");

    private JmsRules() {}

    /** @throws UnsafeResize unless each message goes to only one of the consumers */
    static void requireSharedMessages(DefaultMessageListenerContainer container) {
        if (container.isPubSubDomain() && container.isSubscriptionShared()) {
            return;
        }
        Destination destination = container.getDestination();
        if (container.isPubSubDomain()
                || (destination != null && (destination instanceof Topic || !(destination instanceof Queue)))) {
            throw new UnsafeResize(
                    "each consumer of a topic has a subscription of its own, and would get every message",
                    "Make the subscription shared.");
        }
        Object resolver = container.getDestinationResolver();
        if (destination == null && !RESOLVERS.contains(resolver.getClass().getName())) {
            throw UnsafeResize.unless(
                    "Give the container its Queue, or use the default resolver",
                    "its DestinationResolver may give a topic, of which each consumer would get every message");
        }
    }

    /** @throws UnsafeResize unless a consumer that ends leaves no message behind, and none to be delivered again */
    static void requireCleanEnd(DefaultMessageListenerContainer container) {
        if (container.getClass() != DefaultMessageListenerContainer.class) {
            throw UnsafeResize.unknown("container", container, "Use DefaultMessageListenerContainer itself");
        }
        int mode = container.getSessionAcknowledgeMode();
        if (!container.isSessionTransacted()
                && mode != Session.AUTO_ACKNOWLEDGE
                && mode != Session.CLIENT_ACKNOWLEDGE) {
            throw UnsafeResize.unless(
                    "Use a transacted session, or the acknowledge-mode auto or client",
                    "in its acknowledge-mode a consumer that ends can repeat or lose messages");
        }
        requireClosedConsumers(Internals.get(Object.class, container, "connectionFactory"));
    }

    private static void requireClosedConsumers(Object factory) {
        if (factory instanceof CachingConnectionFactory caching && caching.isCacheConsumers()) {
            throw new UnsafeResize(
                    "its CachingConnectionFactory keeps a consumer that ends open, with messages that nobody reads",
                    "Set cacheConsumers to false, or give the container the factory beneath it.");
        }
        String target = WRAPPERS.get(factory.getClass().getName());
        if (target != null) {
            requireClosedConsumers(Internals.get(Object.class, factory, target));
        } else if (!isProviders(factory)) {
            throw UnsafeResize.unknown("connection factory", factory, "Give the container the provider's own factory");
        }
    }

    /** A provider's factory is serializable, as JMS asks so that it can be stored in JNDI. A wrapper has no cause to be. */
    private static boolean isProviders(Object factory) {
        return factory instanceof Serializable
                && !(factory instanceof SpringProxy)
                && !Proxy.isProxyClass(factory.getClass());
    }
}
