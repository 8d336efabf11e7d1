/** Brings the listener containers of Kafka, RabbitMQ and JMS into the registry, as pools of consumers. */
@NullMarked
package dev.executors.boot.adapters.listeners;

import org.jspecify.annotations.NullMarked;
