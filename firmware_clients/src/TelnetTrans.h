// The Arduino port: the C client over any Stream. telnet_trans.h explains the types.
#ifndef TELNET_TRANS_ARDUINO_H
#define TELNET_TRANS_ARDUINO_H

#include <Arduino.h>

#include "telnet_trans.h"

class TelnetTrans {
public:
    TelnetTrans() = default;
    // The C client points into this object's buffer.
    TelnetTrans(const TelnetTrans &) = delete;
    TelnetTrans &operator=(const TelnetTrans &) = delete;

    // Call it again for each new TCP connection.
    tt_status begin(Stream &stream, tt_link link, const char *key = nullptr, uint32_t timeoutMs = 0)
    {
        tt_config config = {};
        config.send = sendTo;
        config.receive = receiveFrom;
        config.now_ms = [](void *) -> uint32_t { return millis(); };
        config.context = &stream;
        config.buffer = buffer_;
        config.buffer_size = sizeof buffer_;
        config.link = link;
        config.key = key;
        config.timeout_ms = timeoutMs;
        return tt_init(&client_, &config);
    }

    // Waits for the whole translation. The output is empty unless it returns TT_OK.
    tt_status translate(const char *source, const char *target, const char *text, char *output,
                        size_t outputSize)
    {
        tt_status started = start(source, target, text);
        tt_status collected = tt_collect(&client_, output, outputSize);
        return started == TT_AGAIN ? collected : started;
    }

    // Or start a request, and call poll() from loop(). The strings must last until it ends.
    tt_status start(const char *source, const char *target, const char *text)
    {
        tt_request request = {};
        request.source = source;
        request.target = target;
        request.text = text;
        request.length = text != nullptr ? strlen(text) : 0;
        return start(request);
    }

    tt_status start(const tt_request &request) { return tt_translate(&client_, &request); }
    tt_status command(const char *line) { return tt_command(&client_, line); }
    tt_status poll(tt_piece &piece) { return tt_poll(&client_, &piece); }
    const char *advice() const { return tt_advice(&client_); }

private:
    // write() waits when the stream is full, so give it only the room that it reports. Many
    // streams report none at all; they get one bufferful.
    static int sendTo(void *context, const uint8_t *data, size_t size)
    {
        Stream *stream = static_cast<Stream *>(context);
        int room = stream->availableForWrite();
        return stream->write(data, room > 0 && size_t(room) < size ? size_t(room) : size);
    }

    static int receiveFrom(void *context, uint8_t *data, size_t size)
    {
        Stream *stream = static_cast<Stream *>(context);
        size_t count = 0;
        for (int byte; count < size && (byte = stream->read()) >= 0;) {
            data[count++] = uint8_t(byte);
        }
        if (count == 0) {
            yield();  // an ESP's Wi-Fi and watchdog need a turn
        }
        return int(count);
    }

    tt_client client_ = {};
    char buffer_[64];
};

#endif
