// p4span's description of the P4-16 core library: only the names and types that programs rely on.
#ifndef _CORE_P4_
#define _CORE_P4_

match_kind { exact, ternary, lpm }

// The ways in which a parser ends. Programs may add their own.
error {
    NoError, PacketTooShort, NoMatch, StackOutOfBounds, HeaderTooShort, ParserTimeout,
    ParserInvalidArgument
}

// What a table runs on a miss unless it says otherwise.
action NoAction() {}

// Sends the parser to `reject` with the given error when the check is false.
extern void verify(in bool check, in error toSignal);

// Stops compilation when the check is false.
extern bool static_assert(bool check);
extern bool static_assert(bool check, string message);

// The arriving bytes, with a cursor.
extern packet_in {
    bit<32> length();                    // of the whole packet, in bytes
    T lookahead<T>();                    // leaves the cursor where it is
    void advance(in bit<32> sizeInBits); // skips without reading
    void extract<T>(out T hdr);          // fills a header and makes it valid
    void extract<T>(out T variableSizeHeader, in bit<32> variableFieldSizeInBits);
}

// The departing bytes.
extern packet_out {
    void emit<T>(in T hdr); // appends each valid header of its argument
}

#endif
