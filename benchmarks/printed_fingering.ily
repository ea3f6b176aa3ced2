% Prints every note that is struck, with its staff and the finger that is printed on it.
\version "2.24.0"

#(define staves-seen 0)

#(define (finger-in event)
   (and (ly:in-event-class? event 'fingering-event) (ly:event-property event 'digit #f)))

#(define (Listing_engraver context)
   (let ((staff #f) (notes '()) (fingers '()) (tied '()) (ties #f) (staccato #f))
     (make-engraver
      (listeners
       ((note-event engraver event) (set! notes (cons event notes)))
       ((tie-event engraver event) (set! ties #t))
       ((articulation-event engraver event)
        (if (member (ly:event-property event 'articulation-type) '(staccato "staccato")) (set! staccato #t)))
       ((fingering-event engraver event) (set! fingers (cons (finger-in event) fingers))))
      ((initialize engraver) (set! staff (ly:context-property context 'staffOrdinal 0)))
      ((stop-translation-timestep engraver)
       (let* ((now (ly:context-current-moment context))
              (pitch-of (lambda (note) (+ 60 (ly:pitch-semitones (ly:event-property note 'pitch)))))
              (attached (lambda (note) (ly:event-property note 'articulations '()))))
         (for-each
          (lambda (note)
            (let ((own (filter-map finger-in (attached note))))
              (format #t "NOTE ~a ~a ~a ~a ~a ~a ~a ~a\n"
                      staff
                      (* 4 (ly:moment-main now))
                      (if (zero? (ly:moment-grace now))
                          (* 4 (ly:moment-main (ly:duration-length (ly:event-property note 'duration))))
                          0)
                      (pitch-of note)
                      (if (memv (pitch-of note) tied) 1 0)
                      (if staccato 1 0)
                      (if (pair? own) (car own) 0)
                      (string-join (map number->string (reverse (filter number? fingers))) " "))))
          (reverse notes))
         (if (pair? notes)
             (set! tied
                   (map pitch-of
                        (filter (lambda (note)
                                  (or ties (any (lambda (e) (ly:in-event-class? e 'tie-event)) (attached note))))
                                notes))))
         (set! notes '()) (set! fingers '()) (set! ties #f) (set! staccato #f))))))

#(set-object-property! 'staffOrdinal 'translation-type? integer?)

\layout {
  \context {
    \Score
    \consists #(lambda (context)
                 (make-engraver ((initialize engraver) (set! staves-seen 0) (display "SCORE\n"))))
  }
  \context {
    \Staff
    \consists #(lambda (context)
                 (make-engraver
                  ((initialize engraver)
                   (ly:context-set-property! context 'staffOrdinal staves-seen)
                   (set! staves-seen (+ staves-seen 1)))))
  }
  \context { \Voice \consists #Listing_engraver }
}
