// Type a line of English in the serial monitor, and read it in German.
// Wire the second serial port to a server that runs with --serial DEVICE:9600.
#include <TelnetTrans.h>

#if defined(__AVR__) && !defined(HAVE_HWSERIAL1)
#include <SoftwareSerial.h>
SoftwareSerial Serial1(10, 11);  // RX and TX on a board with one UART, such as the Uno
#endif

TelnetTrans translator;
char text[128];
char translation[256];
size_t typed = 0;

void setup()
{
    Serial.begin(9600);
    Serial1.begin(9600);
    translator.begin(Serial1, TT_LINK_SERIAL);
    Serial.println(F("ready"));
}

void showTranslation()
{
    tt_status status = translator.translate("en", "de", text, translation, sizeof translation);
    if (status == TT_OK) {
        Serial.println(translation);
    } else {
        Serial.print(F("failed: "));
        Serial.println(status);
    }
}

void loop()
{
    int key = Serial.read();
    if (key == '\r' || key == '\n') {
        if (typed == sizeof text) {
            Serial.println(F("failed: too long"));
        } else if (typed > 0) {
            text[typed] = '\0';
            showTranslation();
        }
        typed = 0;
    } else if (key >= 0 && typed < sizeof text) {
        text[typed++] = char(key);
    }
}
